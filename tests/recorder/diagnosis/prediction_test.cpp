// The rules of prediction where records are few, and the tick that they give a divergence.

#include "rail_game.hpp"
#include "recorder/styles/match.hpp"
#include "recorder/styles/side.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using test::RailGame;

class PredictionRulesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Diagnosis diagnosed(const RailGame& game) {
        return diagnose(game.play(scratch_ / "rail.syncdb"));
    }

    /// Each bug and suspect as "cause (class) from tick".
    static QString faultsOf(const Diagnosis& diagnosis) {
        QStringList found;
        for (const Finding& each : diagnosis.findings) {
            if (classOf(each) == CauseClass::Bug || classOf(each) == CauseClass::Cheat ||
                each.suspect) {
                found << QString("%1 (%2) from %3")
                             .arg(causeName(each.cause).data(), className(classOf(each)).data())
                             .arg(each.ticks.first.value);
            }
        }
        return found.join(", ");
    }

    /// The server adds 0.1 m in each tick of these ranges.
    static std::map<int, double> drift(std::initializer_list<Range<int>> ranges) {
        std::map<int, double> moves;
        for (const Range<int> range : ranges) {
            for (int tick = range.first; tick <= range.last; ++tick) {
                moves[tick] = 0.1;
            }
        }
        return moves;
    }

    Diagnosis planted(styles::Setup setup, std::string_view fault) {
        setup.fault = &*std::ranges::find(styles::faults(), fault, &styles::Fault::name);
        recordMatch(setup, scratch_ / "skiffs.syncdb");
        return diagnose(Match::open(scratch_ / "skiffs.syncdb"));
    }

    /// Leaves the states of each replay out of the recording, or only its last.
    Diagnosis withoutReplays(const styles::Setup& setup, bool onlyLast) {
        styles::MatchRecords sides;
        playMatch(setup, sides);
        const auto isReplay = [](const Record& record) {
            const auto* state = std::get_if<PredictedState>(&record);
            return state != nullptr && state->replay;
        };
        RecordingWriter writer(scratch_ / "cut.syncdb", true);
        for (std::size_t side = 0; side < sides.size(); ++side) {
            const std::size_t piece = writer.addPiece(
                {.info = sideInfoOf(setup, side == 0 ? std::nullopt : std::optional(side - 1))});
            const std::vector<Record>& records = sides[side].records();
            for (std::size_t index = 0; index + 1 < records.size(); ++index) {
                if (!isReplay(records[index]) || (onlyLast && isReplay(records[index + 1]))) {
                    writer.append(piece, records[index]);
                }
            }
        }
        writer.finish();
        return diagnose(Match::open(scratch_ / "cut.syncdb"));
    }

    static styles::Setup alwaysReplaying(styles::Style style) {
        styles::Setup setup = soundSetup(style, styles::Depth::Values, "rtt=200,jitter=5", 1);
        setup.seconds = 18;
        setup.netcode.alwaysReplays = true;
        setup.netcode.recordsReplayFirst = false;
        setup.trouble = {.hits = true};
        return setup;
    }

private slots:
    void findsAShortReplayThatTheNextOneMends() {
        for (const auto style : {styles::Style::Ticked, styles::Style::Commands}) {
            const styles::Setup setup = alwaysReplaying(style);
            const Diagnosis diagnosis = planted(setup, "replay-short");
            QVERIFY2(faultsOf(diagnosis).startsWith("ack-mismatch (bug)") &&
                         !faultsOf(diagnosis).contains(','),
                     qPrintable(faultsOf(diagnosis)));
            QCOMPARE(diagnosis.findings[0].client.value,
                     styles::clientOfPlayer(setup.victim).value);
            QVERIFY(diagnosis.findings[0].tick >= setup.from);
        }
    }

    void takesNoReplayForShortWhoseLastStateIsNotRecorded() {
        styles::Setup setup = alwaysReplaying(styles::Style::Commands);
        setup.netcode.inputPerFrame = true;
        setup.netcode.rounding = styles::Rounding::Wire; // So that each replay changes something.
        const QString faults = faultsOf(withoutReplays(setup, true));
        QVERIFY2(!faults.contains("ack-mismatch"), qPrintable(faults));
    }

    void allowsForAnUnrecordedReplayForAnotherPlayersSake() {
        styles::Setup setup =
            soundSetup(styles::Style::Rollback, styles::Depth::Full, "awful", 639'411'054);
        setup.seconds = 8;
        QCOMPARE(faultsOf(withoutReplays(setup, false)), "");
    }

    void findsInputsThatRunTwice() {
        for (const bool withDecisions : {true, false}) {
            const Diagnosis diagnosis =
                diagnosed({.runTwice = {22, 50, 81}, .withDecisions = withDecisions});
            QCOMPARE(faultsOf(diagnosis), "stale-update-applied (bug) from 22");
            QVERIFY2(
                diagnosis.findings[0].summary.ends_with(
                    "The server ran input 22 twice, and moved 0.50 m farther than the client."),
                diagnosis.findings[0].summary.c_str());
        }
    }

    void takesNoInputThatRunsInPartsForOneRunTwice() {
        const std::map<int, double> pushes{{22, 3}, {50, 0.1}, {81, -2}};
        QCOMPARE(faultsOf(diagnosed(
                     {.moves = pushes, .runInParts = {22, 30, 50, 81}, .withDecisions = false})),
                 "");
    }

    void takesNoKnockBacksForADivergence() {
        RailGame fading{.withDecisions = false};
        RailGame single{.withDecisions = false};
        for (int tick = 10; tick < 95; ++tick) {
            fading.moves[tick] = (tick % 20 < 10 ? 1 : -1) * std::pow(0.7, tick % 10);
            single.moves[tick] = tick % 4 == 2 ? 1 : 0;
            if (tick % 4 != 0) {
                single.unsent.push_back(tick);
            }
        }
        QCOMPARE(faultsOf(diagnosed(fading)), "");
        QCOMPARE(faultsOf(diagnosed(single)), "");
    }

    void findsAClientThatStopsCorrectingThoughNoReplayIsRecorded() {
        // Two errors go away, and the one of tick 40 stays.
        QCOMPARE(faultsOf(diagnosed({.moves = {{10, 2}, {20, 2}, {40, 9}},
                                     .correctsUntil = 30,
                                     .withDecisions = false,
                                     .withReplays = false})),
                 "correction-skipped (suspect) from 40");
    }

    void takesNoSteadyDivergenceForAnErrorThatIsKept() {
        const QString faults = faultsOf(diagnosed({.moves = drift({{5, 5}, {15, 15}, {45, 95}}),
                                                   .withDecisions = false,
                                                   .withReplays = false}));
        QVERIFY2(faults.startsWith("rules-diverge") && !faults.contains(','), qPrintable(faults));
    }

    void takesNoErrorThatKeepsChangingForOneThatStands() {
        RailGame pressed{.withDecisions = false, .withReplays = false};
        for (int tick = 20; tick <= 95; ++tick) {
            pressed.moves[tick] = 0.05 + 0.04 * (tick % 5);
        }
        const QString faults = faultsOf(diagnosed(pressed));
        QVERIFY2(!faults.contains("correction-skipped"), qPrintable(faults));
    }

    void findsACorrectionThatChangesNothingWithNoInputPending() {
        for (const auto style : {styles::Style::Ticked, styles::Style::Commands}) {
            styles::Setup setup = soundSetup(style, styles::Depth::Full, "perfect", 1);
            setup.trouble = {.hits = true};
            const QString faults = faultsOf(planted(setup, "replay-discarded"));
            QVERIFY2(faults.startsWith("correction-skipped (bug)") && !faults.contains(','),
                     qPrintable(faults));
        }
    }

    void findsADashThatDiffersWhicheverWayItGoes() {
        styles::Setup setup =
            soundSetup(styles::Style::Ticked, styles::Depth::Values, "perfect", 1);
        setup.seconds = 70;
        setup.trouble = {};
        const Diagnosis diagnosis = planted(setup, "turning-boost");
        QVERIFY2(faultsOf(diagnosis).startsWith("rules-diverge (suspect)"),
                 qPrintable(faultsOf(diagnosis)));
        QCOMPARE(diagnosis.findings[0].client.value, styles::clientOfPlayer(setup.victim).value);
    }

    void datesNoDivergenceFromASpawn() {
        const std::map<int, double> moves{{11, 0.1}, {50, 0.1}, {60, 0.1}, {70, 0.1}};
        QCOMPARE(faultsOf(diagnosed({.moves = moves})), "rules-diverge (bug) from 11");
        QCOMPARE(faultsOf(diagnosed({.moves = moves, .adopted = {10}})),
                 "rules-diverge (bug) from 50");
    }

    void datesADivergenceFromARunOfErrorsTooShortToShowIt() {
        QCOMPARE(faultsOf(diagnosed({.moves = drift({{10, 20}}), .withDecisions = false})), "");
        QCOMPARE(
            faultsOf(diagnosed({.moves = drift({{10, 20}, {50, 95}}), .withDecisions = false})),
            "rules-diverge (suspect) from 10");
    }

    void takesNoSubstituteInputForASlipOfTheReplay() {
        // Input 40 moves 0.5 m in the replay. Its first prediction and the repeated 39 move 0.25 m.
        const Diagnosis diagnosis = diagnosed({.intentDelayMs = {{40, -1}},
                                               .moves = {{39, 2}},
                                               .statedMoves = {{39, 2}},
                                               .slowedAtFirst = {40}});
        QCOMPARE(diagnosis.corrections.size(), 2U);
        QCOMPARE(causeName(diagnosis.corrections[1].cause), "intent-lost");
    }
};

SYNCSCOPE_SUITE(PredictionRulesTest)
#include "prediction_test.moc"
