// Absent values, lists, texts, orientations, parents, and what a client says of its prediction.

#include "ferry_game.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using test::FerryGame;

class ValuesDiagnosisTest : public QObject {
    Q_OBJECT

    using Where = FerryGame::Side;

    test::Scratch scratch_;
    std::vector<Finding> findings_;

    /// The causes of all findings that are not expected ones.
    QString troubleIn(const FerryGame& game) {
        findings_ = diagnose(game.play(scratch_ / "ferry.syncdb")).findings;
        QStringList names;
        for (const Finding& each : findings_) {
            if (classOf(each) != CauseClass::Expected) {
                names << QString::fromUtf8(causeName(each.cause)) + (each.suspect ? "?" : "");
            }
        }
        names.removeDuplicates();
        return names.join(' ');
    }

    [[nodiscard]] bool tells(std::string_view words) const {
        return std::ranges::any_of(findings_, [&](const Finding& each) {
            return each.summary.find(words) != std::string::npos;
        });
    }

    static FerryGame::Edit without(Where side, std::size_t first, std::size_t count, int every) {
        return [=](Where where, EntityId, int tick, std::span<Value> row) {
            if (where == side && tick % every == 0) {
                std::ranges::fill(row.subspan(first, count), Value::absent());
            }
        };
    }

    static std::map<int, double> liftsIn(int first, int last, double distance) {
        std::map<int, double> lifts;
        for (int tick = first; tick <= last; ++tick) {
            lifts[tick] = distance;
        }
        return lifts;
    }

private slots:
    void aSoundRideRaisesNothingAtAnyDepth() {
        for (int variant = 0; variant < 8; ++variant) {
            QCOMPARE(troubleIn({.declaresTurnStep = variant % 2 == 0,
                                .spinnerLeaves = true,
                                .withReconciles = (variant & 2) == 0,
                                .withReplays = (variant & 4) == 0}),
                     "");
            QVERIFY(tells("got on ferry 9 in tick 60") || tells("got off ferry 9 in tick 140"));
        }
    }

    void anAbsentValueIsNoError() {
        const std::vector<std::pair<std::size_t, std::size_t>> fields{
            {FerryGame::kX, 3},      {FerryGame::kZ, 1},    {FerryGame::kTurn, 4},
            {FerryGame::kParent, 1}, {FerryGame::kFuel, 5}, {FerryGame::kX, FerryGame::kWidth}};
        for (const Where side : {Where::Server, Where::Received, Where::Predicted, Where::Shown}) {
            for (const auto& [first, count] : fields) {
                for (const int every : {1, 7}) {
                    const QString found =
                        troubleIn({.edit = without(side, first, count, every),
                                   .boards = side != Where::Server || first != FerryGame::kParent,
                                   .withReconciles = false});
                    QVERIFY2(found.isEmpty(), qPrintable(QString("side %1, slot %2, every %3: %4")
                                                             .arg(static_cast<int>(side))
                                                             .arg(first)
                                                             .arg(every)
                                                             .arg(found)));
                }
            }
        }
    }

    void aParentMayBeLeftOutWhileThereIsNone() {
        const auto leftOut = [](Where, EntityId, int, std::span<Value> row) {
            Value& parent = row[FerryGame::kParent];
            parent = parent.asEntity() == kNoEntity ? Value::absent() : parent;
        };
        QCOMPARE(troubleIn({.edit = leftOut, .spinnerLeaves = true}), "");
        QCOMPARE(troubleIn({.edit = leftOut, .withReconciles = false}), "");
    }

    void aBugShowsInTheFieldsThatBothSidesHave() {
        QCOMPARE(troubleIn(
                     {.edit = without(Where::Predicted, FerryGame::kZ, 5, 1), .clientStride = 1.3}),
                 "rules-diverge");
    }

    void aListOrTextThatIsNeverUpdatedIsNamed() {
        for (const std::size_t slot :
             std::array<std::size_t, 2>{FerryGame::kItems + 1, FerryGame::kTitle}) {
            // The change of tick 100 does not arrive, though an earlier one did.
            const auto stale = [=](Where where, EntityId, int tick, std::span<Value> row) {
                if (slot != FerryGame::kTitle && tick < 30) {
                    row[slot] = Value::integer(5);
                } else if (where == Where::Received || where == Where::Shown) {
                    row[slot] = slot != FerryGame::kTitle ? Value::absent()
                                : tick >= 100             ? Value{0x8000'0000'0000'0002U}
                                                          : row[slot];
                }
            };
            QVERIFY(troubleIn({.edit = stale}).startsWith("change-never-repaired"));
        }
    }

    void aWrongTurnRateIsMeasuredInDegrees() {
        for (const bool reconciles : {true, false}) {
            QCOMPARE(troubleIn({.boards = false, .clientTurn = 8, .withReconciles = reconciles}),
                     "rules-diverge");
            QVERIFY(tells("turn = ("));
            QVERIFY(tells("turn corrected by 5.") || tells("turn corrected by 4.") ||
                    tells("turn mispredicted by"));
        }
    }

    void aScreenThatTurnsTheLongWayIsNamed() {
        QCOMPARE(troubleIn({.blendsLongWay = true}), "display-off-path");
        QVERIFY(tells("the long way round"));
    }

    void aWrongSpeedAboardIsNamed() { QCOMPARE(troubleIn({.clientStride = 1.3}), "rules-diverge"); }

    void aScreenThatBlendsAcrossParentsIsNamed() {
        QCOMPARE(troubleIn({.blendsAcrossParents = true, .spinnerLeaves = true}),
                 "display-off-path");
        QVERIFY(tells("its parent"));
    }

    void aRiderIsRewoundWithItsParent() {
        for (const double used : {80.5, 74.5}) {
            std::vector<Value> row(FerryGame::kWidth, Value::absent());
            std::ranges::copy(std::array{Value::real(0), Value::real(3), Value::real(1)},
                              row.begin());
            row[FerryGame::kParent] = Value::entity(FerryGame::kFerry);
            const Rewind rewind{.time = Time(std::chrono::milliseconds(4250)),
                                .client = FerryGame::kClient,
                                .epoch = {1},
                                .tick = {85},
                                .claimedTick = 80.5,
                                .usedTick = used,
                                .target = FerryGame::kSpinner,
                                .targetValues = row};
            QCOMPARE(troubleIn({.alsoOnServer = {rewind}}), used == 80.5 ? "" : "rewind-mismatch");
        }
    }

    void anOwnersFinerStepShowsASmallError() {
        const FerryGame slight{.clientStride = 1.01};
        QCOMPARE(troubleIn(slight), "");
        FerryGame exact = slight;
        exact.ownerStep = 0;
        QCOMPARE(troubleIn(exact), "rules-diverge");
        QCOMPARE(troubleIn({.ownerStep = 0}), "");
    }

    void ownedEntitiesSettleWhoseErrorItIs() {
        QCOMPARE(troubleIn({.predictsSpinner = true, .saysOwned = true}), "");
        QVERIFY(troubleIn({.clientStride = 1.3, .predictsSpinner = true}) != "rules-diverge");
        QCOMPARE(troubleIn({.clientStride = 1.3, .predictsSpinner = true, .saysOwned = true}),
                 "rules-diverge");
    }

    void aPredictedEffectIsNoExcuse() {
        const auto lifts = liftsIn(65, 135, 0.2);
        QCOMPARE(troubleIn({.lifts = lifts}), "effect-not-predicted");
        QCOMPARE(troubleIn({.lifts = lifts, .predictedLifts = lifts}), "");
        QCOMPARE(troubleIn({.clientStride = 1.3, .lifts = lifts, .predictedLifts = lifts}),
                 "rules-diverge");
    }

    void aMispredictedEffectExplainsItsError() {
        QCOMPARE(troubleIn({.boards = false, .predictedLifts = {{30, 2}}}), "");
        QVERIFY(tells("the server did not apply it"));
        QCOMPARE(troubleIn({.boards = false, .lifts = {{32, 2}}, .predictedLifts = {{30, 2}}}), "");
        QVERIFY(tells("applied it in tick 32") || tells("for tick 30 in place of 32"));
        QCOMPARE(troubleIn({.boards = false, .lifts = {{30, 1}}, .predictedLifts = {{30, 3}}}), "");
        QVERIFY(tells("predicted as 3.00 m in place of 1.00 m"));
    }

    void aRecordedStartProvesWhatWasNotRestored() {
        QCOMPARE(troubleIn({.recordsStart = true}), "");
        QCOMPARE(troubleIn({.keepsFuel = true, .recordsStart = true, .withReplays = false}),
                 "state-not-restored");
        QVERIFY(tells("began with fuel = "));
    }

    void aRecordedStartClearsTheRestore() {

        QCOMPARE(troubleIn({.keepsFuel = true}), "state-not-restored");
        QVERIFY(tells("went on from fuel"));
        troubleIn({.keepsFuel = true, .recordsStart = true, .losesFuelLater = true});
        QVERIFY(!findings_.empty() && !tells("went on from fuel") && !tells("began with fuel"));
    }
};

SYNCSCOPE_SUITE(ValuesDiagnosisTest)

#include "values_test.moc"
