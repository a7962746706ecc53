#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

/// The own tank's y in every frame from now on.
std::shared_ptr<std::vector<double>> traceY(Player& player) {
    auto trace = std::make_shared<std::vector<double>>();
    player.afterFrame = [trace, &player](const Scene&) {
        trace->push_back(player.shown[player.entity()].y);
    };
    return trace;
}

double longestStride(const std::vector<double>& trace) {
    double longest = 0;
    for (std::size_t frame = 1; frame < trace.size(); ++frame) {
        longest = std::max(longest, std::abs(trace[frame] - trace[frame - 1]));
    }
    return longest;
}

void knockBack(Rig& rig, Player& player, double distance) {
    rig.inNextTick([&rig, &player, distance] {
        rig.tankOf(player).y += distance;
        rig.server->explain(player.entity(), "knock-back", kDrone);
    });
}

} // namespace

class PredictionTest : public QObject {
    Q_OBJECT
private slots:
    void nothingIsCorrectedWhenNothingInterferes() {
        for (std::uint64_t seed = 1; seed <= 24; ++seed) {
            Rig rig({.seed = seed, .tickRate = seed % 3 == 0 ? 64.0 : 20.0});
            Player& player = rig.join({.link = steadyLink(seed % 2 == 0 ? 0ms : 200ms)});
            rig.tankOf(player).x = 500.123456;
            player.beforeFrame = [&, random = Random(seed)](Time) mutable {
                player.input = {static_cast<int>(random.below(3)) - 1, 1};
                if (random.chance(0.02)) {
                    rig.act(player, Trick::Blink);
                }
            };
            rig.run(4s);
            const auto compared = recordsWhere<Reconcile>(
                *player.log, [](const Reconcile& r) { return r.comparedIntent.has_value(); });
            QVERIFY(compared.size() > 50 && compared[0].comparedIntent == IntentSeq{1});
            for (const Reconcile& record : player.log->all<Reconcile>()) {
                QVERIFY(!record.isCorrection() && record.visibleJump == 0);
            }
            QVERIFY(rig.log.all<Influence>().empty());
        }
    }

    void oneKnockBackIsOneCorrectionOfItsSize() {
        Rig rig;
        Player& player = joinSettled(rig, 300ms);
        player.input.dx = 1;
        knockBack(rig, player, 3.217);
        rig.run(2s);
        const auto corrections = correctionsOf(player);
        QCOMPARE(corrections.size(), 1U);
        QVERIFY(std::abs(corrections[0].magnitude - 3.217) <= kPositionStep);
        QVERIFY(corrections[0].replayed >= 6);

        const auto influences = rig.log.all<Influence>();
        QCOMPARE(influences.size(), 1U);
        QVERIFY(influences[0].tick == corrections[0].tick && influences[0].source == kDrone);
        QCOMPARE(influences[0].reason, "knock-back");
        QCOMPARE(*influences[0].distance, corrections[0].magnitude);
    }

    void inputShowsInTheFrameInWhichItIsGiven() {
        Rig rig;
        Player& player = joinSettled(rig, 400ms);
        const auto trace = traceY(player);
        for (int turn = 0; turn < 12; ++turn) {
            const double before = player.shown[player.entity()].y;
            player.input.dy = turn % 2 == 0 ? 1 : -1;
            rig.run(player.nextFrame - rig.now());
            QVERIFY((player.shown[player.entity()].y - before) * player.input.dy > 0);
            rig.run(200ms + turn * 17ms);
        }
        // Walking takes a sixth of a metre in a frame. Turning late in a tick may take more.
        QVERIFY(longestStride(*trace) < 0.9);
    }

    void aCorrectionFadesOut() {
        Rig rig;
        Player& player = joinSettled(rig, 100ms, {.fadeTime = 200ms});
        const auto trace = traceY(player);
        knockBack(rig, player, 6);
        rig.run(1s);
        QVERIFY(std::abs(longestStride(*trace) - 0.5) < 0.01);
        QCOMPARE(trace->back(), 506.0);
        QVERIFY(correctionsOf(player).at(0).decision == Decision::Corrected);
    }

    void aLongCorrectionSnaps() {
        Rig rig;
        Player& player = joinSettled(rig, 100ms, {.snapDistance = 5});
        const auto trace = traceY(player);
        knockBack(rig, player, 6);
        rig.run(1s);
        QCOMPARE(longestStride(*trace), 6.0);
        QVERIFY(correctionsOf(player).at(0).decision == Decision::Snapped);
    }

    void theOwnEntityIsNeverBlendedAcrossAJump() {
        for (int phase = 0; phase < 6; ++phase) {
            Rig rig;
            Player& player = joinSettled(rig);
            rig.run(phase * 9ms);
            const auto trace = traceY(player);
            rig.onAction = [&](const TakenIntent& intent, Drive& input) {
                if (phase % 2 == 1) {
                    rig.server->refuse(*intent.action, "rooted");
                    input.trick = Trick::None;
                }
            };
            rig.act(player, Trick::Blink);
            rig.run(1s);
            QCOMPARE(trace->back(), phase % 2 == 1 ? 500.0 : 520.0);
            QVERIFY(rig.log.all<Influence>().empty());
            rig.world[player.entity()] = {{.y = 510}, {.teleported = true}};
            rig.run(1s);
            for (const double y : *trace) {
                QVERIFY(y == 500 || y == 510 || y == 520);
            }
            QCOMPARE(trace->back(), 510.0);
        }
    }

    void aStunIsReplayedThoughItMovesNothing() {
        Rig rig;
        Player& player = joinSettled(rig, 300ms);
        player.input.dx = 1;
        rig.run(1s);
        rig.inNextTick([&] { rig.tankOf(player).stunnedUntil = rig.server->tick() + 30; });
        rig.run(1s);
        QCOMPARE(player.shown[player.entity()].x, rig.tankOf(player).x);
        QCOMPARE(rig.log.all<Influence>().at(0).fields[0], 4);
    }

    void aReorderedSnapshotDoesNotJumpBack() {
        Rig rig;
        addDrone(rig);
        Player& player = joinSettled(rig);
        player.input.dx = 1;
        player.setLink({{.delay = 50ms}, {.delay = 50ms, .reorder = 0.3, .duplicate = 0.2}});
        std::map<EntityId, Tank> last = player.shown;
        bool forward = true;
        player.afterFrame = [&](const Scene&) {
            for (const auto& [id, tank] : player.shown) {
                forward = forward && tank.x >= last[id].x - 1e-9;
            }
            last = player.shown;
        };
        rig.run(5s);
        QVERIFY(forward);
        QVERIFY(recordsWhere<Snapshot>(*player.log, [](const Snapshot& snapshot) {
                    return snapshot.outcome == SnapshotOutcome::Stale;
                }).size() > 10);
        const auto states = player.log->all<ReceivedState>();
        QVERIFY(std::ranges::adjacent_find(states, std::greater_equal(), &ReceivedState::tick) ==
                states.end());
    }

    void withoutPredictionInputWaitsForTheServer() {
        Rig rig;
        Player& player = joinSettled(rig, 400ms);
        player.client->setSwitches(rig.timeOf(player), {.prediction = false});
        player.input.dy = 1;
        rig.run(390ms);
        QCOMPARE(player.shown[player.entity()].y, 500.0);
        rig.run(300ms);
        QVERIFY(player.shown[player.entity()].y > 500);
        QVERIFY(player.log->all<Control>().back().entities.empty());
    }

    void withoutReconciliationAnErrorStands() {
        Rig rig;
        Player& player = joinSettled(rig, 100ms, {.attachPredictions = true});
        player.client->setSwitches(rig.timeOf(player), {.reconciliation = false});
        knockBack(rig, player, 6);
        rig.run(1s);
        QCOMPARE(player.shown[player.entity()].y, 500.0);
        QVERIFY(player.log->all<Reconcile>().back().decision == Decision::Skipped);
        player.client->setSwitches(rig.timeOf(player), {});
        rig.run(1s);
        QCOMPARE(player.shown[player.entity()].y, 506.0);
        QCOMPARE(textsOf(rig.news, ServerNews::What::Flagged), "");
    }

    void controlMayMoveToAnotherEntity() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.world[kDrone] = {{.y = 100}};
        rig.server->control(player.id(), kDrone);
        blackOut(rig, player, 300ms);
        rig.run(1s);
        player.input.dy = 1;
        rig.run(100ms);
        QVERIFY(player.shown[kDrone].y > 100.5);
        QCOMPARE(player.shown[player.entity()].y, 500.0);
        QVERIFY(correctionsOf(player).empty());
    }
};

SYNCSCOPE_SUITE(PredictionTest)
#include "prediction_test.moc"
