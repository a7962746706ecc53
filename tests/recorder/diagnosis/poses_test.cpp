// Where scenes and comparisons put the riders of the ferry game, by sums done by hand.

#include "ferry_game.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using test::FerryGame;

class PosesTest : public QObject {
    Q_OBJECT

    using Where = FerryGame::Side;

    test::Scratch scratch_;

    static Scene sceneOf(const Match& match, int tick) {
        return sceneAt(match, FerryGame::kClient, momentOfTick(match, {tick}), Alignment::SameTick);
    }

    static bool isAt(std::optional<Position> place, Position due, double within = 1e-6) {
        return place && distance(*place, due) <= within;
    }

private slots:
    void aRiderTurnsWithItsParent() {
        const Match match = FerryGame().play(scratch_ / "ferry.syncdb");
        const Scene scene = sceneOf(match, 90);
        // The ferry is at (190, 50), a quarter turn round, so its y points along the world's -x.
        for (const Layer layer : {Layer::Server, Layer::Received}) {
            QVERIFY(
                isAt(scene.layers[layer].find(FerryGame::kSpinner)->position, {187, 50, 1}, 0.02));
        }
        QVERIFY(isAt(ServerPath(match).position(FerryGame::kSpinner, 90.0), {187, 50, 1}));
        const Track track{FerryGame::kClient, FerryGame::kSpinner, Layer::Server,
                          Alignment::SameTick};
        QVERIFY(isAt(trailOf(match, track, {match.timeOfTick(Tick{80}), scene.time}).back(),
                     {187, 50, 1}));
        // The prediction has no ferry.
        QVERIFY(isAt(scene.layers[Layer::Predicted].find(FerryGame::kWalker)->position,
                     *scene.find(FerryGame::kWalker)->position));
    }

    void chainsAreFollowedAndCyclesHaveNoPlace() {
        const auto stacked = [](Where, EntityId id, int tick, std::span<Value> row) {
            if (id == FerryGame::kWalker) {
                std::ranges::copy(std::array{Value::real(1), Value::real(0), Value::real(2)},
                                  row.begin());
                row[FerryGame::kParent] =
                    Value::entity(tick == 92 ? EntityId{77} : FerryGame::kSpinner);
            } else if (tick == 91) {
                row[FerryGame::kParent] = Value::entity(FerryGame::kWalker);
            }
        };
        const Match match = FerryGame{.edit = stacked}.play(scratch_ / "ferry.syncdb");
        // By then walker 2 has spun round three times, so its x is the ferry's: the world's y.
        QVERIFY(isAt(sceneOf(match, 90).find(FerryGame::kWalker)->position, {187, 51, 3}));
        QVERIFY(!sceneOf(match, 91).find(FerryGame::kWalker)->position);
        QVERIFY(!sceneOf(match, 92).find(FerryGame::kWalker)->position);
    }

    void anOrientationsErrorIsAnAngle() {
        const auto turned = [](Where where, EntityId, int tick, std::span<Value> row) {
            if (tick == 60 && where != Where::Shown) {
                const double half = std::sqrt(0.5);
                std::ranges::copy(
                    where == Where::Predicted
                        ? std::array{Value::real(half), Value(), Value(), Value::real(half)}
                        : std::array{Value(), Value(), Value(),
                                     Value::real(where == Where::Server ? 1 : -1)},
                    row.begin() + FerryGame::kTurn);
            }
        };
        const Match match =
            FerryGame{.edit = turned, .boards = false}.play(scratch_ / "ferry.syncdb");
        const auto turn =
            compareLayers(match, sceneOf(match, 60), FerryGame::kWalker)->values[FerryGame::kTurn];
        QCOMPARE(turn[Layer::Received].error, 0);
        QVERIFY(std::abs(*turn[Layer::Predicted].error - 90) < 1e-6);
    }

    void onlyListsOfOtherLengthsDiffer() {
        const auto shorter = [](Where where, EntityId id, int, std::span<Value> row) {
            if (where == Where::Received) {
                std::ranges::fill(
                    row.subspan(FerryGame::kItems + (id == FerryGame::kWalker ? 1 : 0)),
                    Value::absent());
                row[FerryGame::kZ] = Value::absent();
            }
        };
        const Match match =
            FerryGame{.edit = shorter, .boards = false}.play(scratch_ / "ferry.syncdb");
        const Scene scene = sceneOf(match, 120);
        const auto isMarked = [&](EntityId id, std::size_t slot) {
            return differs(match.rows().slotsOfKind(0)[slot].field,
                           compareLayers(match, scene, id)->values[slot][Layer::Received], 1);
        };
        QVERIFY(isMarked(FerryGame::kWalker, FerryGame::kItems + 1));
        QVERIFY(!isMarked(FerryGame::kWalker, FerryGame::kItems + 2));
        QVERIFY(!isMarked(FerryGame::kSpinner, FerryGame::kItems + 1));
        QVERIFY(!isMarked(FerryGame::kSpinner, FerryGame::kZ));
        QCOMPARE(scene.layers[Layer::Received].find(FerryGame::kSpinner)->position->z, 1);
    }

    void absentValuesAreStoredAtTheStepOfTheRest() {
        const auto holes = [](Where, EntityId, int tick, std::span<Value> row) {
            row[FerryGame::kFuel] = tick % 3 == 0 ? Value::absent() : Value::real(-tick - 0.123);
        };
        const Match match = FerryGame{.edit = holes}.play(scratch_ / "ferry.syncdb");
        std::size_t absent = 0;
        for (const Frame& frame : match.select<Frame>(match.clients()[0].sides[0], kAllTime)) {
            const int tick = static_cast<int>(*frame.renderTick);
            const Value fuel = frame.values[FerryGame::kFuel];
            absent += fuel.isAbsent() ? 1 : 0;
            QVERIFY(tick % 3 == 0 ? fuel.isAbsent() : std::abs(fuel.asReal() + tick + 0.12) < 1e-9);
            QCOMPARE(frame.values[FerryGame::kItems + 1],
                     tick >= 100 ? Value::integer(8) : Value::absent());
        }
        QVERIFY(absent > 100);
        for (const ServerState& state : match.select<ServerState>(*match.server(), kAllTime)) {
            const auto tick = static_cast<int>(state.tick.value);
            QCOMPARE(state.values[FerryGame::kFuel],
                     tick % 3 == 0 ? Value::absent() : Value::real(-tick - 0.123));
        }
    }

    void aBodyReachesAsFarAsItsShape() {
        const double half = std::sqrt(0.5);
        const Rotation quarter{{0, 0, half}, half};
        const Shape box{.type = ShapeType::Box, .height = 2, .length = 12, .width = 8};
        const Shape capsule{
            .type = ShapeType::Capsule, .radius = 0.4, .height = 1.8, .raised = 0.9};
        QVERIFY(std::abs(farthestPoint(box, Axis::Z, quarter, {0, 1, 0}).y - 6) < 1e-9);
        QVERIFY(std::abs(farthestPoint(box, Axis::Y, {}, {0, 0, 1}).z - 4) < 1e-9);
        QVERIFY(isAt(farthestPoint(capsule, Axis::Y, {}, {0, 1, 0}), {0, 1.8, 0}));
        QVERIFY(isAt(farthestPoint(capsule, Axis::Z, quarter, {0, 0, -1}), {0, 0, 0}));
    }

    void aBlendGoesTheShortWay() {
        const double half = std::sqrt(0.5);
        const Rotation middle = blend({}, {{0, 0, -half}, -half}, 0.5);
        QVERIFY(isAt(middle({1, 0, 0}), {half, half, 0}));
        const std::array packed{pack(middle)};
        QVERIFY(degreesBetween(*rotationOf(packed), middle) < kPackedDegrees / 2);
    }
};

SYNCSCOPE_SUITE(PosesTest)

#include "poses_test.moc"
