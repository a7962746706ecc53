#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

#include <cmath>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

/// The drone in every frame from now on, by render time.
std::shared_ptr<std::map<double, Tank>> traceDrone(Player& player) {
    auto trace = std::make_shared<std::map<double, Tank>>();
    player.afterFrame = [trace, &player](const Scene& scene) {
        if (player.shown.contains(kDrone)) {
            (*trace)[scene.renderTick] = player.shown[kDrone];
        }
    };
    return trace;
}

DisplayMode droneMode(const Player& player) {
    return player.log->all<Frame>().back().rows.back().mode;
}

/// The worst distance from a circle that the drone runs round in ten ticks.
double errorOnACircle(Interpolation interpolation) {
    Rig rig;
    rig.onTick = [&rig] {
        const double angle = static_cast<double>(rig.server->tick().value) * 0.628;
        rig.world[kDrone].tank = {.x = 500 + 10 * std::cos(angle), .y = 500 + 10 * std::sin(angle)};
    };
    const auto trace = traceDrone(joinSettled(
        rig, 100ms, {.buffering = Buffering::Fixed, .switches = {.interpolation = interpolation}}));
    rig.run(1s);
    double worst = 0;
    for (const auto& [tick, tank] : *trace) {
        worst = std::max(worst, std::hypot(tank.x - 500 - 10 * std::cos(tick * 0.628),
                                           tank.y - 500 - 10 * std::sin(tick * 0.628)));
    }
    return worst;
}

} // namespace

class InterpolationTest : public QObject {
    Q_OBJECT
private slots:
    void framesLieOnTheServersPath() {
        Rig rig;
        addDrone(rig);
        const auto trace = traceDrone(joinSettled(rig));
        rig.run(1s);
        QVERIFY(trace->size() >= 59);
        for (const auto& [tick, tank] : *trace) {
            QVERIFY(std::abs(tank.x - tick / 2) < 1e-9);
        }
    }

    void aSplineFollowsACurveMoreClosely() {
        // The chord of a tenth of a turn passes 0.49 inside a circle of radius 10.
        QVERIFY(errorOnACircle(Interpolation::Linear) > 0.4);
        QVERIFY(errorOnACircle(Interpolation::Spline) < 0.1);
    }

    void anglesTurnTheShortWayRound() {
        Rig rig;
        rig.onTick = [&rig] {
            rig.world[kDrone].tank.heading = rig.server->tick().value % 2 == 0 ? 350 : 10;
        };
        const auto trace = traceDrone(joinSettled(rig));
        rig.run(1s);
        int between = 0;
        for (const auto& [tick, tank] : *trace) {
            QVERIFY((tank.heading >= 350 && tank.heading <= 360) ||
                    (tank.heading >= 0 && tank.heading <= 10));
            between += tank.heading > 351 || tank.heading < 9 ? 1 : 0;
        }
        QVERIFY(between > 20);
    }

    void nothingIsBlendedAcrossATeleportOrANewLife() {
        for (const Exposure& jump : {Exposure{.teleported = true}, Exposure{.spawned = true}}) {
            Rig rig;
            rig.world[kDrone] = {};
            Player& player =
                joinSettled(rig, 100ms, {.buffering = Buffering::Fixed, .buffer = 200ms});
            const auto trace = traceDrone(player);
            // The snapshot of the jump itself is lost.
            player.passDown = [sent = 0](const Payload&) mutable { return ++sent != 1; };
            rig.world[kDrone] = {{.x = 600}, jump};
            rig.run(1s);
            QVERIFY(trace->size() >= 59);
            for (const auto& [tick, tank] : *trace) {
                QVERIFY(tank.x == 500 || tank.x == 600);
            }
            QCOMPARE(player.shown[kDrone].x, 600.0);
        }
    }

    void aDryBufferExtrapolatesFor150MsAndThenHolds() {
        Rig rig;
        addDrone(rig);
        Player& player = joinSettled(rig);
        const double lastSent = rig.world[kDrone].tank.x;
        player.setLink(deadLink());
        rig.run(180ms);
        QVERIFY(droneMode(player) == DisplayMode::Extrapolated);
        QVERIFY(player.client->stats().bufferDepth < 0ms);
        rig.run(1s);
        QVERIFY(droneMode(player) == DisplayMode::Held);
        QCOMPARE(player.shown[kDrone].x, lastSent + kTankSpeed * 0.15);
    }

    void anEntityLivesFromItsFirstTickToItsRemoval() {
        Rig rig;
        const auto trace = traceDrone(joinSettled(rig));
        const auto born = static_cast<double>(rig.server->tick().value + 1);
        rig.world[kDrone] = {};
        rig.run(500ms);
        const auto removed = static_cast<double>(rig.server->tick().value + 1);
        rig.world.erase(kDrone);
        rig.run(500ms);
        QVERIFY(trace->begin()->first >= born && trace->begin()->first < born + 0.4);
        QVERIFY(trace->rbegin()->first < removed && trace->rbegin()->first > removed - 0.4);
    }

    void withoutInterpolationTheNewestSnapshotShows() {
        Rig rig;
        addDrone(rig);
        Player& player =
            joinSettled(rig, 100ms, {.switches = {.interpolation = Interpolation::Off}});
        rig.run(player.nextFrame - rig.now());
        QCOMPARE(player.shown[kDrone].x,
                 static_cast<double>(player.log->all<ReceivedState>().back().tick.value) / 2);
        QVERIFY(!player.log->all<Frame>().back().renderTick);
    }
};

SYNCSCOPE_SUITE(InterpolationTest)
#include "interpolation_test.moc"
