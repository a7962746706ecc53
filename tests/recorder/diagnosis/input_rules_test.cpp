// The promises that inputs and their link keep, and sound netcode that only seems to break them.

#include "rail_game.hpp"
#include "recorder/styles/match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;

class InputRulesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// A server of 20 ticks a second, on which client 1 has its cart at `place(tick)`. The input
    /// for each tick arrives `lateMs(tick)` after it.
    Diagnosis onServer(const std::function<double(int)>& place,
                       const std::function<int(int)>& lateMs) {
        const Field x{.name = "x", .unit = "m", .role = Role::PositionX};
        const Field y{.name = "y", .unit = "m", .role = Role::PositionY};
        RecordingWriter writer(scratch_ / "server.syncdb", true);
        const std::size_t piece = writer.addPiece(
            {.info = {
                 .matchId = "cart",
                 .role = SideRole::Server,
                 .description = {.name = "cart", .tickRate = 20, .kinds = {{"cart", {x, y}}}}}});
        const std::array<EntityRow, 1> rows{{{.id = {1}}}};
        const std::array entities{EntityId{1}};
        writer.append(piece, Connection{.client = {1}, .epoch = {1}});
        writer.append(piece, Control{.client = {1}, .epoch = {1}, .entities = entities});
        for (int tick = 1; tick <= 400; ++tick) {
            const Time time(std::chrono::milliseconds(50 * tick));
            const int late = lateMs(tick);
            const Intent input{.time = time + std::chrono::milliseconds(late),
                               .client = {1},
                               .epoch = {1},
                               .sequence = {tick},
                               .tick = Tick{tick}};
            if (late < 0) {
                writer.append(piece, input);
            }
            writer.append(
                piece, IntentApplied{.time = time,
                                     .client = {1},
                                     .epoch = {1},
                                     .tick = {tick},
                                     .sequence = IntentSeq{tick},
                                     .source = late < 0 ? IntentSource::Own : IntentSource::Idle});
            const std::array<Value, 2> values{Value::real(place(tick)), Value::real(0)};
            writer.append(piece, ServerState{time, {tick}, rows, values});
            if (late >= 0) {
                writer.append(piece, input);
            }
        }
        writer.finish();
        return diagnose(Match::open(scratch_ / "server.syncdb"));
    }

    static bool has(const Diagnosis& diagnosis, Cause cause) {
        return std::ranges::count(diagnosis.findings, cause, &Finding::cause) > 0;
    }

private slots:
    void anOutageOutweighsASmallEffectJustBeforeIt() {
        test::RailGame game{.moves = {{40, 0.3}}, .statedMoves = {{40, 0.3}}, .idles = true};
        for (int tick = 40; tick <= 60; ++tick) {
            game.unsent.push_back(tick);
            game.intentDelayMs[tick + 3] = -1;
        }
        const Diagnosis diagnosis = diagnose(game.play(scratch_ / "outage.syncdb"));
        QVERIFY(has(diagnosis, Cause::IntentLost));
        QVERIFY(!has(diagnosis, Cause::ServerEffect));
    }

    void findsAClockThatKeepsFallingBehind() {
        const auto walk = [](int tick) { return 0.25 * tick; };
        QVERIFY(
            has(onServer(walk, [](int tick) { return tick % 80 / 2 - 15; }), Cause::ClockBehind));
        QVERIFY(!has(onServer(walk, [](int tick) { return tick / 80 == 2 ? 20 : -15; }),
                     Cause::ClockBehind));
    }

    void takesNoHeldUpMovesForAnOverwrite() {
        const auto inTime = [](int) { return -15; };
        // It walks 5 m on and back, and the server hears of each way at once.
        const auto heldUp = [](int tick) {
            return tick <= 200  ? 0.25 * tick
                   : tick < 220 ? 50
                   : tick < 240 ? 55
                                : 50.1 - 0.25 * (tick - 240);
        };
        const auto overwritten = [](int tick) { return 0.25 * tick + (tick / 4 == 50 ? 20 : 0); };
        QVERIFY(!has(onServer(heldUp, inTime), Cause::AuthorityConflict));
        QVERIFY(has(onServer(overwritten, inTime), Cause::AuthorityConflict));
    }

    void tellsResendsFromAFillingQueue() {
        const auto congested = [&](int ticksTogether) {
            test::RailGame game;
            for (int tick = 10; tick < 100; ++tick) {
                const int released = tick - tick % ticksTogether + ticksTogether - 1;
                game.snapshotDelayMs[tick] = 50 * (released - tick) + 15 * (released - 10);
            }
            return std::ranges::count(diagnose(game.play(scratch_ / "rail.syncdb")).findings,
                                      Cause::Congestion, &Finding::cause) > 0;
        };
        QVERIFY(congested(1));
        QVERIFY(!congested(5));
    }

    void namesTheFault_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("link");
        QTest::addColumn<int>("seed");
        QTest::addColumn<QString>("cause");
        QTest::newRow("an owner takes its echo")
            << "own-echo" << "mobile" << 90'986'383 << "authority-conflict";
        QTest::newRow("two steps in each tick")
            << "two-inputs-a-tick" << "wifi" << 746'667'169 << "implausible-client";
    }

    void namesTheFault() {
        QFETCH(QString, name);
        QFETCH(QString, link);
        QFETCH(int, seed);
        QFETCH(QString, cause);
        const styles::Fault& fault = *std::ranges::find(styles::blindTrialFaults(),
                                                        name.toStdString(), &styles::Fault::name);
        const styles::Setup setup =
            faultySetup(fault, fault.styles.front(), styles::Depth::Full, link.toStdString(),
                        static_cast<std::uint64_t>(seed));
        QVERIFY(recordMatch(setup, scratch_ / "match.syncdb").firstEffect);
        QStringList accused;
        for (const Finding& each : diagnose(Match::open(scratch_ / "match.syncdb")).findings) {
            if (classOf(each) == CauseClass::Bug || classOf(each) == CauseClass::Suspect ||
                classOf(each) == CauseClass::Cheat) {
                accused
                    << QString("%1 %2").arg(causeName(each.cause).data()).arg(each.client.value);
            }
        }
        QCOMPARE(accused,
                 {QString("%1 %2").arg(cause).arg(styles::clientOfPlayer(setup.victim).value)});
    }
};

SYNCSCOPE_SUITE(InputRulesTest)
#include "input_rules_test.moc"
