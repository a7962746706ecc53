#include "rail_game.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/chain.hpp>
#include <syncscope/recorder/analysis/judged_action.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;
using test::RailGame;

class CausesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Match played(const RailGame& game) { return game.play(scratch_ / "rail.syncdb"); }

    /// Each finding as "cause: summary", a line each.
    QString told(const RailGame& game, const DiagnosisOptions& options = {}) {
        QStringList lines;
        for (const Finding& finding : diagnose(played(game), options).findings) {
            lines << QString::fromStdString(std::string(causeName(finding.cause)) + ": " +
                                            finding.summary);
        }
        return lines.join('\n');
    }

    /// Intent 40 is made as the screen shows tick 36.2 to 36.4, and aims at cart 2.
    static Rewind shot(double usedTick, Clamp clamp) {
        return {.time = Time(2001ms),
                .client = RailGame::kClient,
                .epoch = RailGame::kEpoch,
                .action = {7},
                .intent = IntentSeq{40},
                .tick = {40},
                .claimedTick = 36.2,
                .usedTick = usedTick,
                .clamp = clamp,
                .target = {2},
                .margin = 0.3};
    }

private slots:
    void findsNothingInAQuietMatch() { QCOMPARE(told({}), ""); }

    void saysHowLateAnIntentWas() {
        QCOMPARE(told({.intentDelayMs = {{42, 66}}}),
                 "intent-late: Client 3, tick 42: corrected by 0.50 m. Input 42 arrived 31 ms "
                 "late, so the server repeated 41.");
    }

    void blamesALateIntentForWhatItsActionDid() {
        const auto causes = [&](EntityId source) {
            const IntentApplied late{.time = Time(2150ms),
                                     .client = RailGame::kClient,
                                     .epoch = RailGame::kEpoch,
                                     .tick = {43},
                                     .sequence = IntentSeq{42},
                                     .source = IntentSource::Late};
            const Influence dash{
                .time = Time(2150ms), .tick = {43}, .entity = {1}, .distance = 7, .source = source};
            return told(
                {.intentDelayMs = {{42, 66}}, .moves = {{43, 7}}, .alsoOnServer = {late, dash}});
        };
        QVERIFY2(causes({1}).startsWith("intent-late") && !causes({1}).contains('\n'),
                 qPrintable(causes({1})));
        QVERIFY(causes({2}).contains("server-effect"));
    }

    void tellsALostIntentFromALateOne() {
        QCOMPARE(told({.intentDelayMs = {{42, -1}}}),
                 "intent-lost: Client 3, tick 42: corrected by 0.50 m. Input 42 never arrived, so "
                 "the server repeated 41.");
    }

    void neverBlamesARecordersGap() {
        const QString hidden =
            told({.moves = {{40, 2}}, .statedMoves = {{40, 2}}, .dropped = Range<int>{1900, 2100}});
        QVERIFY2(hidden.startsWith("not-enough-evidence") && !hidden.contains('\n'),
                 qPrintable(hidden));
        // The late intent's arrival falls in the gap, so it must not be called lost.
        const QString late = told({.intentDelayMs = {{42, 66}}, .dropped = Range<int>{2120, 2140}});
        QVERIFY2(late.startsWith("not-enough-evidence"), qPrintable(late));
    }

    void namesTheMissingServer() {
        const Diagnosis diagnosis = diagnose(played({.moves = {{40, 2}}, .withServer = false}));
        QCOMPARE(diagnosis.corrections.size(), 1U);
        QCOMPARE(diagnosis.explained(), 0U);
        QVERIFY(diagnosis.findings.at(0).cause == Cause::NotEnoughEvidence);
        QVERIFY(diagnosis.limits.at(0).starts_with("The server's file is missing"));
    }

    void explainsAPushAndARefusal() {
        QCOMPARE(told({.moves = {{40, 2}}, .statedMoves = {{40, 2}}}),
                 "server-effect: Client 3, tick 40: corrected by 2.00 m. The server moved it 2.00 "
                 "m (bump), which the client could not know of yet.");
        QCOMPARE(told({.refused = {40}}),
                 "intent-refused: Client 3, tick 40: corrected by 0.50 m. The server refused "
                 "input 40 (no fuel), which the client had predicted.");
    }

    void takesNoCauseThatIsTooSmall() {
        QVERIFY(told({.moves = {{40, 2}}, .statedMoves = {{40, 0.1}}}).startsWith("unexplained"));
        QVERIFY(told({.intentDelayMs = {{42, -1}}, .moves = {{42, 9}}}).startsWith("unexplained"));
    }

    void blamesThePushRatherThanTheStandInBeforeIt() {
        const Diagnosis diagnosis = diagnose(played({.intentDelayMs = {{40, -1}},
                                                     .snapshotDelayMs = {{40, -1}},
                                                     .moves = {{41, 4}},
                                                     .statedMoves = {{41, 4}}}));
        QVERIFY(diagnosis.corrections.at(0).cause == Cause::ServerEffect);
    }

    void blamesRoundingOnlyOnAWireThatRounds() {
        QVERIFY(told({.moves = {{40, 0.008}}, .wireRounds = true}).startsWith("quantisation"));
        QVERIFY(!told({.moves = {{1, 0.004}, {90, 0.008}}}).contains("quantisation"));
    }

    void neverShowsTwoEqualNumbersAsADifference() {
        QVERIFY(told({.moves = {{1, 0.004}, {90, 0.002}}, .statedMoves = {{1, 0.004}}})
                    .contains("x = 45.0040 m on the client but 45.0060 m on the server"));
    }

    void tellsOfTheLargestCorrection() {
        const std::map<int, double> moves{{20, 6}, {40, 9}, {60, 7}};
        QCOMPARE(diagnose(played({.moves = moves, .statedMoves = moves})).findings.at(0).size, 9.0);
    }

    void takesOneDivergenceForASuspectAndThreeForABug() {
        const auto classFor = [&](std::map<int, double> moves) {
            return QString(
                className(classOf(diagnose(played({.moves = std::move(moves)})).findings.at(0)))
                    .data());
        };
        QCOMPARE(classFor({{40, 0.1}}), "suspect");
        QCOMPARE(classFor({{20, 0.1}, {50, 0.1}, {80, 0.1}}), "bug");
    }

    void takesAnErrorBesideAnotherBodyForABump() {
        QVERIFY(told({.moves = {{40, 0.1}}, .trackGap = 0.5}).startsWith("remote-mispredicted"));
        QVERIFY(!told({.moves = {{40, 30}}, .trackGap = 0.5}).contains("remote-mispredicted"));
    }

    void judgesTheRoundBeforeTheTicksStartAgain() {
        RailGame game{.moves = {{20, 0.1}, {50, 0.1}, {80, 0.1}}};
        for (int n = 1; n <= 40; ++n) {
            game.alsoOnServer.emplace_back(
                TickTiming{.time = Time(5001ms + n * 50ms), .tick = {n}});
        }
        const Match match = played(game);
        const Diagnosis diagnosis = diagnose(match);
        QCOMPARE(match.rounds().size(), 2U);
        QCOMPARE(diagnosis.corrections.size(), 3U);
        QCOMPARE(diagnosis.explained(), 3U);
    }

    void namesOnlyAFewOfManyClientsWithoutAFile() {
        RailGame game;
        for (std::uint32_t client = 10; client < 3010; ++client) {
            game.alsoOnServer.emplace_back(Connection{.time = Time(1ms), .client = {client}});
        }
        QVERIFY(diagnose(played(game))
                    .limits.at(0)
                    .starts_with(
                        "No file holds the own side of clients 10, 11, 12 and 2,997 more, so"));
    }

    void namesTheFirstTickAndFieldOfADivergence() {
        // The snapshot that would have shown it is lost, so the correction comes a tick later.
        QCOMPARE(told({.snapshotDelayMs = {{40, -1}}, .moves = {{40, 0.1}}}),
                 "rules-diverge: Client 3, tick 40: corrected by 0.10 m at tick 41. From the same "
                 "start, and "
                 "with nothing else acting on it, input 40 gave x = 20.00 m on the client but "
                 "20.10 m on the server. It was seen too seldom to rule out something that went "
                 "unrecorded. A longer recording would settle it.");
    }

    void findsWrongReconcilingThatNoRecordAdmits() {
        const auto verifyOnlyFault = [&](const RailGame& game, Cause cause, int tick,
                                         const char* words) {
            const Diagnosis diagnosis = diagnose(played(game), {.classes = {CauseClass::Bug}});
            QCOMPARE(diagnosis.findings.size(), 1U);
            const Finding& finding = diagnosis.findings[0];
            QVERIFY2(finding.cause == cause && finding.summary.find(words) != std::string::npos,
                     finding.summary.c_str());
            QCOMPARE(finding.ticks.first.value, tick);
        };
        verifyOnlyFault({.comparesAhead = 1}, Cause::AckMismatch, 1, "compares at the wrong input");
        verifyOnlyFault({.moves = {{40, 2}}, .statedMoves = {{40, 2}}, .replayDropsFirst = true},
                        Cause::AckMismatch, 40, "leaves an input out");
        verifyOnlyFault({.moves = {{40, 5}}, .statedMoves = {{40, 5}}, .correctsInVain = true},
                        Cause::CorrectionSkipped, 40, "kept its old predictions");
    }

    void findsARewindThatGoesBeyondTheClaim() {
        QVERIFY(told({.alsoOnServer = {shot(34.2, Clamp::Cap)}}).contains("rewind-mismatch"));
    }

    void saysWhyTheBufferStarved() {
        QVERIFY(told({.snapshotDelayMs = {{40, -1}, {41, -1}, {42, -1}}})
                    .contains("ran dry for 100 ms. Transit was at fault"));
        QVERIFY(told({.unsent = {40, 41, 42}})
                    .contains("Sending was at fault: the server sent no snapshot for 200 ms"));
        QVERIFY(told({.bufferMs = 25}).contains("The render clock was at fault"));
    }

    void findsALongFrame() {
        QVERIFY(told({.frozen = Range<int>{2000, 2290}})
                    .contains("one frame took 300 ms, where they usually take 10 ms"));
    }

    void reportsFogOnlyWhereItMattered() {
        const Range<int> hidden{30, 60};
        QCOMPARE(told({.fogged = hidden}), "");
        const Mark requested{
            .time = Time(2501ms), .client = RailGame::kClient, .source = MarkSource::Server};
        QCOMPARE(told({.fogged = hidden, .alsoOnServer = {requested}}), "");
        QVERIFY(told({.fogged = hidden,
                      .alsoOnServer = {Mark{.time = Time(2501ms), .client = RailGame::kClient}}})
                    .startsWith("not-replicated: Client 3, tick 30: at the player's mark, cart 2 "
                                "was invisible"));
    }

    void blamesTheLinkForAPauseUnderARateLimit() {
        const Notice limit{.time = Time(1960ms),
                           .client = RailGame::kClient,
                           .topic = "rate-congested",
                           .amount = 500};
        QVERIFY(told({.unsent = {40, 41, 42}, .alsoOnServer = {limit}})
                    .contains("The link was at fault: it delivered so little that the server had "
                              "limited its rate to 500 B/s."));
    }

    void countsNoFogAsTimeWithoutBudget() {
        static constexpr std::array fog{SnapshotEntry{{2}, Coverage::Fog}};
        static constexpr std::array budget{SnapshotEntry{{2}, Coverage::Budget}};
        RailGame game;
        for (int n = 20; n < 50; ++n) {
            game.alsoOnServer.emplace_back(Snapshot{.time = Time(n * 50ms + 1ms),
                                                    .client = {9},
                                                    .tick = {n},
                                                    .entities = n < 40 ? fog : budget});
        }
        QCOMPARE(told(game), "not-replicated: Client 9, tick 40: cart 2 was stale: the byte budget "
                             "left it out for 500 ms or more.");
    }

    void tellsTheCapFromAWrongRewind() {
        QCOMPARE(told({.alsoOnServer = {shot(36.2, Clamp::None)}}), "");
        QCOMPARE(told({.alsoOnServer = {shot(36.6, Clamp::Cap)}}), ""); // 0.2 m, within the margin.
        QVERIFY(told({.alsoOnServer = {shot(38.2, Clamp::Cap)}}).startsWith("rewind-clamped"));
        QVERIFY(told({.alsoOnServer = {shot(38.2, Clamp::None)}}).startsWith("rewind-mismatch"));
    }

    void blamesNoNetworkForAClientThatJoinsOrLeaves() {
        // Client 9 connects at once, and has stand-ins for these ticks up to its last.
        const auto withStandIns = [](Range<int> missed, int last) {
            RailGame game{.alsoOnServer = {Connection{.time = Time(1ms), .client = {9}}}};
            for (int n = 1; n <= last; ++n) {
                game.alsoOnServer.emplace_back(IntentApplied{
                    .time = Time(n * 50ms + 1ms),
                    .client = {9},
                    .tick = {n},
                    .sequence = IntentSeq{n},
                    .source = missed.contains(n) ? IntentSource::Idle : IntentSource::Own});
            }
            return game;
        };
        QVERIFY(told(withStandIns({10, 95}, 100))
                    .startsWith(
                        "intent-lost: Client 9, tick 10: 86 inputs in a row missed their turn."));
        QCOMPARE(diagnose(played(withStandIns({10, 95}, 100))).findings.at(0).occurrences, 1U);
        QCOMPARE(told(withStandIns({1, 30}, 100)), "");
        QCOMPARE(told(withStandIns({40, 42}, 42)), "");
        QVERIFY(told(withStandIns({40, 100}, 100))
                    .startsWith("not-enough-evidence: Client 9, tick 40: the client fell silent"));
    }

    void tellsAnIntentThatWasNeverSentFromALostOne() {
        const auto withPacketAfter = [](std::int64_t sequence) {
            RailGame game{.alsoOnServer = {Connection{.time = Time(1ms), .client = {9}}}};
            for (const int n : {39, 40, 41}) {
                const Time time(n * 50ms + 1ms);
                if (n != 40) {
                    game.alsoOnServer.emplace_back(
                        Packet{.time = time,
                               .client = {9},
                               .direction = Direction::Up,
                               .sequence = PacketSeq{n == 39 ? 7 : sequence},
                               .fate = Fate::Accepted,
                               .firstIntent = IntentSeq{n},
                               .intentCount = 1});
                }
                game.alsoOnServer.emplace_back(
                    IntentApplied{.time = time,
                                  .client = {9},
                                  .tick = {n},
                                  .sequence = IntentSeq{n},
                                  .source = n == 40 ? IntentSource::Idle : IntentSource::Own});
            }
            return game;
        };
        QVERIFY(told(withPacketAfter(8)).startsWith("stall: Client 9"));
        QVERIFY(told(withPacketAfter(9)).startsWith("intent-lost: Client 9"));
    }

    void tellsADrainingQueueFromAFastClient() {
        // Intents arrive at twice the tick rate for 4 s, and only the last has a view time.
        const auto rushed = [](int firstTick) {
            RailGame game;
            for (int n = 0; n < 160; ++n) {
                game.alsoOnServer.emplace_back(Intent{
                    .time = Time(501ms + n * 25ms),
                    .client = {9},
                    .sequence = {n},
                    .tick = Tick{firstTick + n},
                    .viewTick = n == 139 ? std::optional(firstTick + n - 4.0) : std::nullopt});
            }
            game.alsoOnServer.emplace_back(Connection{.time = Time(1ms), .client = {9}});
            return game;
        };
        QCOMPARE(told(rushed(-70)), "");
        QVERIFY(told(rushed(10)).startsWith("implausible-client: Client 9"));
    }

    void groupsRepeatsAndFiltersThem() {
        const RailGame game{.intentDelayMs = {{20, -1}, {42, -1}, {80, -1}},
                            .moves = {{60, 2}},
                            .statedMoves = {{60, 2}}};
        const Diagnosis lost = diagnose(played(game), {.classes = {CauseClass::Network}});
        QCOMPARE(lost.findings.size(), 1U);
        QCOMPARE(lost.findings[0].occurrences, 3U);
        QCOMPARE(lost.findings[0].tick.value, 42); // The largest of the three.
        QVERIFY(lost.findings[0].ticks == (TickRange{{20}, {80}}));
        QCOMPARE(lost.corrections.size(), 4U);
        QVERIFY(told(game, {.ticks = TickRange{{70}, {90}}})
                    .startsWith("intent-lost: Client 3, tick 80:"));
        VERIFY_ERROR("cancelled", told(game, {.progress = [](double) { return false; }}));
    }

    void followsAnIntentFromInputToScreen() {
        const Match match = played({.intentDelayMs = {{42, 66}}});
        const IntentRef intent{RailGame::kClient, RailGame::kEpoch, {42}};
        QVERIFY(intentAt(match, RailGame::kClient, {42}) == intent);
        const Chain chain = chainOf(match, intent).value();
        QStringList steps;
        for (const ChainStep& step : chain.steps) {
            steps << QString("%1 %2")
                         .arg(stageName(step.stage).data())
                         .arg(qRound(toMillis(step.time - chain.steps[0].time)));
        }
        QCOMPARE(steps.join(", "), "input 0, predicted 5, sent 0, arrived 91, applied 60, snapshot "
                                   "60, acked 85, correction 85, displayed 95");
        QCOMPARE(chain.steps.at(5).text, "the snapshot of tick 42 includes what ran in its place");
        QVERIFY(!chainOf(match, {RailGame::kClient, RailGame::kEpoch, {999}}));
    }

    void showsAVerdictFromEachSide() {
        const JudgedAction action =
            judgedActions(played({.alsoOnServer = {shot(38.2, Clamp::Cap)}}), {{0}, {100}}).at(0);
        QCOMPARE(action.rewound.value().position.x, 19.1);
        QCOMPARE(action.casterView.value().distance, 1.0);
        QCOMPARE(action.casterView->ahead.value().count(), -100'000);
        QCOMPARE(action.present.value().distance, 0.9);
        QVERIFY(action.why.find("kept 100 ms from the shooter's view time by its rewind cap") !=
                std::string::npos);
    }

    void replaysArrivalsAgainstEachDelay() {
        // A frame's newest snapshot is 10, 20, 30, 40 or 50 ms older than transit makes it, but
        // one that arrives with a frame counts for it: 0 to 40.
        const Tuning tuning = tune(played({}), {.longest = 50ms, .step = 5ms});
        QCOMPARE(qRound(toMillis(tuning.overall.transit)), 25);
        QCOMPARE(tuning.overall.points.at(1).starvedShare, 0.8);
        QCOMPARE(tuning.overall.points.at(5).starvedShare, 0.4);
        QCOMPARE(tuning.overall.points.at(9).starvedShare, 0.0);
        QVERIFY(tuning.overall.recommended >= 40ms && tuning.overall.recommended <= 45ms);
        QVERIFY(tuning.overall.points.at(9).interpolationError.value() < 1e-6);
        QVERIFY(tuning.overall.points.at(1).interpolationError.value() > 0.1);
        VERIFY_ERROR("a step above 0", tune(played({}), {.step = 0ms}));
    }
};

SYNCSCOPE_SUITE(CausesTest)
#include "causes_test.moc"
