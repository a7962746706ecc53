#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/passages.hpp>
#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/convert/verify.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// The kite game in several rounds. Its packet numbers start again with its ticks.
struct KiteRounds {
    /// Gives the records of a round their times in the match.
    struct Delayed : Tap {
        Delayed(RecordLog& into, Micros by) : log(into), delay(by) {}

        void record(const Record& record) noexcept override {
            std::visit(
                [&](auto each) {
                    each.time += delay;
                    if (kKindOf<decltype(each)> > RecordKind::Control || delay == 0s) {
                        log.add(each);
                    }
                },
                record);
        }

        RecordLog& log;
        Micros delay;
    };

    /// Plays ticks `first` to `last`, as if tick 0 were at `zero`.
    void play(Micros zero, std::int64_t first, std::int64_t last, bool heard = true) {
        Delayed onServer(server, zero);
        Delayed onClient(client, zero);
        playKites(&onServer, heard ? &onClient : nullptr, first, last, link);
    }

    static void write(const std::filesystem::path& file, const Piece& piece, const RecordLog& log,
                      Range<Time> kept = {Time::min(), Time::max()}, Micros shift = {}) {
        std::vector<Record> records(log.records().begin(), log.records().end());
        std::ranges::stable_sort(records, {}, timeOf);
        RecordingWriter writer(file);
        writer.addPiece(piece);
        for (Record& record : records) {
            if (kept.contains(timeOf(record))) {
                std::visit([&](auto& each) { each.time += shift; }, record);
                writer.append(0, record);
            }
        }
        writer.finish();
    }

    Match open(bool withServer = true, Range<Time> ofClient = {Time::min(), Time::max()}) const {
        if (withServer) {
            write(folder / "server.syncdb", {.info = kiteServer()}, server);
        }
        write(folder / "client.syncdb", {.info = kiteClient(1)}, client, ofClient);
        return Match::open(folder.path());
    }

    Scratch folder;
    KiteLink link;
    RecordLog server;
    RecordLog client;
};

/// Such as "1 dust 0..99, 2 0..49".
QString listed(const Match& match) {
    QStringList rounds;
    for (const Round& round : match.rounds()) {
        rounds << QString("%1 %2 %3..%4")
                      .arg(round.number)
                      .arg(round.name.c_str())
                      .arg(round.ticks->first.value)
                      .arg(round.ticks->last.value)
                      .simplified();
    }
    return rounds.join(", ");
}

QString strayTickWarnings(const Match& match) {
    QString text;
    for (const Flaw& flaw : verifyIntegration(match)) {
        if (flaw.check == "stray-tick" && flaw.severity == Severity::Warning) {
            text += QString::fromStdString(flaw.where + ": " + flaw.message + "\n");
        }
    }
    return text;
}

SideId kiteClientOf(const Match& match) {
    return match.clients().at(0).sides.at(0);
}

std::vector<MatchTime> arrivalsOfTick(const Match& match, std::int64_t tick) {
    std::vector<MatchTime> times;
    const Side& client = match.side(kiteClientOf(match));
    match.forEach<Snapshot>(client.id, TickRange{{tick}, {tick}}, [&](const Snapshot& each) {
        times.push_back(client.clock.toMatch(each.time));
    });
    return times;
}

} // namespace

class RoundsTest : public QObject {
    Q_OBJECT

private slots:
    void aMatchWithoutRestartsIsOneRound() {
        KiteRounds game;
        game.play(0s, 0, 49);
        const Match match = game.open();
        QCOMPARE(listed(match), "1 0..49");
        QCOMPARE(match.rounds()[0].time, match.range());
        QCOMPARE(match.round(1).range(), match.range());
        VERIFY_ERROR("no round 2", match.round(2));
    }

    void ticksThatGoBackBeginARound() {
        KiteRounds game;
        game.play(0s, 0, 104);
        game.play(10500ms, 0, 199);
        game.play(32s, 0, 79);
        const Match match = game.open();
        QCOMPARE(listed(match), "1 0..104, 2 0..199, 3 0..79");
        QCOMPARE(strayTickWarnings(match), "");
        QCOMPARE(match.rounds()[1].time, (TimeRange{into(10500ms), into(32s - 1us)}));
        QCOMPARE(match.tickAt(into(12500ms)), 20.0);
        const std::array starts{0ms, 10500ms, 32000ms};
        for (std::size_t number = 1; number <= 3; ++number) {
            const Match round = match.round(number);
            QCOMPARE(round.rounds().at(0).number, number);
            QCOMPARE(round.whole().rounds().size(), 3U);
            QCOMPARE(round.timeOfTick(Tick{50}), into(starts[number - 1] + 5s));
            QCOMPARE(arrivalsOfTick(round, 50), std::vector{into(starts[number - 1] + 5030ms)});
            QCOMPARE(std::ssize(serverTicks(round)), round.ticks()->last.value + 1);
        }
    }

    void connectionsAndControlStayInForce() {
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(10s, 0, 99);
        const Match round = game.open().round(2);
        QCOMPARE(round.clients().at(0).name, "kite one");
        QCOMPARE(controlledBy(round, {1}, into(15s)), std::vector{EntityId{7}});
        QCOMPARE(round.range().first, into(10s));
        QVERIFY(round.first<Connection>(*round.server(), kAllTime));
    }

    void aSnapshotInFlightIsNotTakenForOneOfTheNextRound() {
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(10s, 0, 149);
        game.client.add(
            Snapshot{.time = game.link.clientTime(10250ms), .client = {1}, .tick = {99}});
        const Match match = game.open();
        QCOMPARE(listed(match), "1 0..99, 2 0..149");
        QCOMPARE(arrivalsOfTick(match.round(2), 99), std::vector{into(19930ms)});
    }

    void staleSnapshotsStrayTicksAndRollbacksAreNoRounds() {
        for (const bool withServer : {true, false}) {
            KiteRounds game;
            game.play(0s, 0, 199);
            for (const std::int64_t tick : {3, 4, 5, 6}) {
                game.client.add(Snapshot{
                    .time = game.link.clientTime(8s + tick * 1ms), .client = {1}, .tick = {tick}});
            }
            for (std::int64_t tick = 100; tick <= 120; ++tick) {
                game.server.add(ServerState{.time = at(12010ms), .tick = {tick}});
            }
            game.server.add(TickTiming{.time = at(15010ms), .tick = {90'000}});
            QCOMPARE(game.open(withServer).rounds().size(), 1U);
        }
    }

    void ticksAreNoStraysBesideOneThatIsLeftAtZero() {
        KiteRounds game;
        game.play(-1000s, 10'000, 10'099);
        for (Micros time = 10ms; time < 10s; time += 100ms) {
            game.server.add(Snapshot{.time = at(time), .client = {1}});
        }
        const Match match = game.open();
        QCOMPARE(strayTickWarnings(match), "");
        QCOMPARE(match.ticks().value().last, Tick{10'099});
    }

    void aStrayTickLeavesTheOthersTheirTimes() {
        for (const std::int64_t stray : {400LL, 4'294'967'295LL}) {
            for (const bool withServer : {true, false}) {
                KiteRounds game;
                game.play(0s, 0, 199);
                game.server.add(TickTiming{.time = at(5010ms), .tick = {stray}});
                game.client.add(
                    Snapshot{.time = game.link.clientTime(5010ms), .client = {1}, .tick = {stray}});
                const Match match = game.open(withServer);
                QCOMPARE(listed(match), "1 0..199");
                // A tick takes 100 ms.
                QCOMPARE(std::lround(
                             toSeconds(match.timeOfTick(Tick{150}) - match.timeOfTick(Tick{20}))),
                         13);
                const QString warnings = strayTickWarnings(match);
                QVERIFY2(warnings.contains(QString("has tick %1,").arg(stray)),
                         qPrintable(warnings));
                QVERIFY(warnings.contains("client 1"));
                QCOMPARE(warnings.contains("server"), withServer);
            }
        }
    }

    void roundStartRecordsNameRoundsAndBeginThem() {
        KiteRounds game;
        game.server.add(RoundStart{.time = at(0s), .name = "dust"});
        game.server.add(RoundStart{.time = at(9950ms), .name = "overtime"});
        game.server.add(RoundStart{.time = at(20s), .name = "harbour"});
        game.play(0s, 0, 199);
        game.play(26s, 0, 99); // After six seconds of loading.
        const Match match = game.open();
        QCOMPARE(listed(match), "1 dust 0..99, 2 overtime 100..199, 3 harbour 0..99");
        QCOMPARE(arrivalsOfTick(match.round(1), 99).size(), 1U);
        QCOMPARE(arrivalsOfTick(match.round(2), 99).size(), 0U);
        QCOMPARE(arrivalsOfTick(match.round(2), 100).size(), 1U);
        QCOMPARE(arrivalsOfTick(match.round(3), 0), std::vector{into(26030ms)});
    }

    void withoutAServerTheClientsShowTheRounds() {
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(10s, 0, 59);
        QCOMPARE(listed(game.open(false)), "1 0..99, 2 0..59");
    }

    void aClientMayEnterARoundLongAfterTheServer() {
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(10s, 0, 119, false);
        game.play(10s, 120, 199);
        game.play(30s, 0, 69, false);
        game.play(30s, 70, 149);
        const Match match = game.open();
        QCOMPARE(listed(match), "1 0..99, 2 0..199, 3 0..149");
        QCOMPARE(arrivalsOfTick(match.round(2), 130), std::vector{into(23030ms)});
        QCOMPARE(arrivalsOfTick(match.round(3), 130), std::vector{into(43030ms)});
    }

    void aClientsClipIsPlacedInTheOnlyRoundThatFitsIt() {
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(10s, 0, 299);
        game.play(40s, 0, 99);
        const Match match = game.open(true, {game.link.clientTime(15s), game.link.clientTime(30s)});
        QCOMPARE(arrivalsOfTick(match.round(2), 60), std::vector{into(16030ms)});
        QVERIFY(match.round(1).clients().at(0).sides.empty());
    }

    void packetsAreJoinedWithinTheirRound() {
        KiteRounds game;
        game.play(0s, 0, 59);
        game.play(6s, 0, 59);
        const Match match = game.open();
        for (const Direction direction : {Direction::Down, Direction::Up}) {
            const std::vector<Passage> passages = passagesOf(match, {1}, direction, match.range());
            QCOMPARE(passages.size(), 120U);
            QVERIFY(std::ranges::all_of(
                passages, [](const Passage& each) { return each.transit() == 30ms; }));
        }
    }

    void aServerThatFollowsAnotherBeginsARound_data() {
        QTest::addColumn<int>("clockShiftS");
        QTest::newRow("on the same machine") << 0;
        QTest::newRow("on another, whose wall clock is half a second off") << -5000;
    }

    void aServerThatFollowsAnotherBeginsARound() {
        QFETCH(int, clockShiftS);
        KiteRounds game;
        game.play(0s, 0, 99);
        game.play(14s, 0, 149);
        KiteRounds::write(game.folder / "b.syncdb",
                          {.info = kiteServer(), .sideUid = 2, .startedUnix = 1000s}, game.server,
                          {at(0s), at(12s)});
        KiteRounds::write(game.folder / "a.syncdb",
                          {.info = kiteServer(), .sideUid = 1, .startedUnix = 1'014'500ms},
                          game.server, {at(12s), at(1h)}, std::chrono::seconds(clockShiftS));
        const Match match = game.open(false);
        QCOMPARE(listed(match), "1 0..99, 2 0..149");
        QCOMPARE(match.side(*match.round(1).server()).uid, 2U);
        QCOMPARE(match.side(*match.round(2).server()).uid, 1U);
        QCOMPARE(match.round(2).timeOfTick(Tick{10}), into(15s));
        QCOMPARE(arrivalsOfTick(match.round(2), 10), std::vector{into(15030ms)});
        std::uint64_t bytes = 0;
        for (const Window& window : measureBandwidth(match, {}).down.windows) {
            bytes += window.bytes;
        }
        QCOMPARE(bytes, 250U * 100);
    }

    void serversThatOverlapAreRefused() {
        KiteRounds game;
        game.play(0s, 0, 199);
        KiteRounds::write(game.folder / "a.syncdb", {.info = kiteServer(), .startedUnix = 1000s},
                          game.server);
        KiteRounds::write(game.folder / "b.syncdb", {.info = kiteServer(), .startedUnix = 1010s},
                          game.server, {at(0s), at(1h)}, 24h);
        VERIFY_ERROR("two different servers", game.open(false));
    }

    void aClipOfARoundHasNoTicksOfTheOneBefore() {
        KiteRounds game;
        game.link.down = game.link.up = 250ms;
        game.play(0s, 0, 99);
        game.play(10s, 0, 149);
        const Match match = game.open();
        const Scratch out;
        for (const Micros from : {10s, 13s}) {
            clip(match, out / "clip.syncdb", {.range = {into(from), into(1h)}, .overwrite = true});
            const Match clipped = Match::open(out / "clip.syncdb");
            QCOMPARE(listed(clipped), from == 10s ? "1 0..149" : "1 30..149");
            QCOMPARE(arrivalsOfTick(clipped, 99), std::vector{into(20150ms)});
        }
    }
};

SYNCSCOPE_SUITE(RoundsTest)
#include "rounds_test.moc"
