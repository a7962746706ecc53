// Several matches of the game of five styles, recorded one after the other as rounds of one.

#include "recorder/styles/match.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;
using styles::Depth;
using styles::Style;

namespace {

template <class R>
R delayed(R record, Micros by) {
    record.time += by;
    if constexpr (requires { record.arrival; }) {
        record.arrival = record.arrival ? std::optional(*record.arrival + by) : std::nullopt;
    }
    if constexpr (requires { record.inputTime; }) {
        record.inputTime = record.inputTime ? std::optional(*record.inputTime + by) : std::nullopt;
    }
    return record;
}

/// Ticks and the numbers of packets and inputs all start again, on the same connections.
void recordRounds(const std::vector<styles::Setup>& setups, const std::filesystem::path& file) {
    const test::Scratch scratch;
    RecordingWriter writer(file, true);
    Micros start{};
    for (const styles::Setup& setup : setups) {
        recordMatch(setup, scratch / "round.syncdb");
        const Match round = Match::open(scratch / "round.syncdb");
        for (const Side& side : round.sides()) {
            if (start == 0s) {
                writer.addPiece({.info = side.info});
                if (side.id == round.server()) {
                    writer.append(0, RoundStart{.time = side.slices[0].start, .name = "first"});
                }
            }
            const Micros delay = side.clock.toSide(MatchTime(start)) - side.clock.toSide({});
            for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
                const RecordLog log = round.read(side.id, slice);
                for (const Record& record : log.records()) {
                    if (start == 0s || kindOf(record) != RecordKind::Connection) {
                        std::visit(
                            [&](auto each) { writer.append(side.id.value, delayed(each, delay)); },
                            record);
                    }
                }
            }
        }
        start += round.range().last - round.range().first + 100ms;
    }
    writer.finish();
}

styles::Setup soundRound(Style style, double seconds) {
    styles::Setup setup = soundSetup(style, Depth::Full, "broadband", 1);
    setup.seconds = seconds;
    return setup;
}

std::vector<Finding> accusationsIn(const Diagnosis& diagnosis) {
    std::vector<Finding> found;
    std::ranges::copy_if(diagnosis.findings, std::back_inserter(found), [](const Finding& each) {
        return each.suspect || classOf(each) == CauseClass::Bug ||
               classOf(each) == CauseClass::Cheat;
    });
    return found;
}

} // namespace

class RoundsDiagnosisTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    QString file_ = QString::fromStdString(scratch_ / "faulty.syncdb");
    ClientId victim_;
    Tick onset_;

    QJsonValue json(QStringList words) {
        words << file_ << "--format" << "json";
        return QJsonDocument::fromJson(test::run("syncscope", words).out.toUtf8()).object();
    }

private slots:
    /// A sound round of 10 s, and two of 20 s and 25 s in which one client's rules diverge.
    void initTestCase() {
        const styles::Fault& fault = *std::ranges::find_if(
            styles::faults(), [](const auto& each) { return each.name == "turn-rate"; });
        styles::Setup faulty = faultySetup(fault, Style::Ticked, Depth::Full, "broadband", 1);
        faulty.from = onset_ = {std::llround(6 * faulty.netcode.tickRate)};
        victim_ = styles::clientOfPlayer(faulty.victim);
        std::vector setups(3, faulty);
        setups[0].fault = nullptr;
        setups[0].seconds = 10;
        setups[1].seconds = 20;
        setups[2].seconds = 25;
        recordRounds(setups, file_.toStdString());
    }

    void accusesNobodyAroundAChangeOfRound() {
        for (const Style style :
             {Style::Ticked, Style::Commands, Style::Unpredicted, Style::Owned, Style::Rollback}) {
            recordRounds({soundRound(style, 9), soundRound(style, 12)}, scratch_ / "sound.syncdb");
            const Match match = Match::open(scratch_ / "sound.syncdb");
            QCOMPARE(match.rounds().size(), 2U);
            const Diagnosis diagnosis = diagnose(match);
            for (const Finding& each : accusationsIn(diagnosis)) {
                QFAIL(each.summary.c_str());
            }
            QCOMPARE(diagnosis.misfits, std::vector<std::string>());
        }
    }

    void oneBugInTwoRoundsIsOneFinding() {
        const Match match = Match::open(file_.toStdString());
        LiveDiagnosis live;
        for (const Diagnosis& diagnosis :
             {diagnose(match), live.update(match), live.update(match)}) {
            const std::vector<Finding> bugs = accusationsIn(diagnosis);
            QCOMPARE(bugs.size(), 1U);
            QCOMPARE(bugs[0].cause, Cause::RulesDiverge);
            QCOMPARE(bugs[0].client, victim_);
            QCOMPARE(bugs[0].round, 2U);
            QVERIFY(bugs[0].tick >= onset_ && match.rounds()[1].time.contains(bugs[0].time));
            QCOMPARE(bugs[0].otherEpisodes.at(0).round, 3U);
            QVERIFY(openCommand(match, bugs[0]).find(" --round 2 --tick ") != std::string::npos);
            std::map<std::size_t, std::size_t> byRound;
            for (const Correction& each : diagnosis.corrections) {
                byRound[each.round] += each.finding == 0U ? 1 : 0;
            }
            QVERIFY(byRound[1] == 0 && byRound[2] > 0 && byRound[3] > 0);
            QCOMPARE(byRound[2] + byRound[3], bugs[0].corrections);
        }
    }

    void commandsTakeARoundByNumberOrName() {
        const auto exitOf = [&](const QString& round) {
            return test::run("syncscope", {"analyze", file_, "--round", round, "--fail-on", "bug"})
                .exitCode;
        };
        QCOMPARE(exitOf("first"), 0);
        QCOMPARE(exitOf("3"), 4);
        QCOMPARE(exitOf("4"), 2);
        QCOMPARE(json({"info"})["rounds"].toArray().size(), 3);
        QCOMPARE(json({"info", "--round", "2"})["rounds"][0]["round"].toInt(), 2);
        QCOMPARE(test::run("syncscope", {"tune", file_, "--round", "2"}).exitCode, 0);
    }

    void ticksNeedARoundUnlessOnlyOneHasThem() {
        const test::Outcome refused = test::run("syncscope", {"analyze", file_, "--ticks", "5..9"});
        QCOMPARE(refused.exitCode, 2);
        QVERIFY2(refused.err.contains("--round") &&
                     refused.err.contains("round 1 (first) with ticks"),
                 qPrintable(refused.err));
        const int last = json({"info"})["rounds"][1]["last_tick"].toInt();
        const QJsonValue late = json({"analyze", "--ticks", QString::number(last + 1) + ".."});
        QCOMPARE(late["findings"][0]["round"].toInt(), 3);
    }

    void theRoundsOfAQueryAddUpToTheMatch() {
        const auto answer = [&](const QString& sql, const QStringList& more = {}) {
            return test::run("syncscope",
                             QStringList{"query", file_, sql, "--format", "csv"} + more)
                .out.section('\n', 1, 1)
                .toLongLong();
        };
        const QString bytes = "SELECT sum(bytes) FROM packets WHERE fate = 'sent'";
        qlonglong sum = 0;
        for (const QString round : {"1", "2", "3"}) {
            QVERIFY(answer(bytes, {"--round", round}) > 0);
            sum += answer(bytes, {"--round", round});
        }
        QCOMPARE(sum, answer(bytes));
        QCOMPARE(answer("SELECT count(DISTINCT round) FROM server_state WHERE tick = 50"), 3);
        QCOMPARE(answer("SELECT sum(DISTINCT round) FROM displayed_state WHERE tick = 50",
                        {"--round", "2"}),
                 2);
    }
};

SYNCSCOPE_SUITE(RoundsDiagnosisTest)
#include "rounds_test.moc"
