#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

DuplexModel jitteryLink(Micros roundTrip, Micros jitter) {
    const LinkModel each{.delay = roundTrip / 2, .jitter = jitter};
    return {each, each};
}

/// How far the player's screen is behind the server's true clock, in milliseconds.
double viewDelayMs(Rig& rig, Player& player) {
    return (rig.serverTick() - player.client->frame(rig.timeOf(player)).renderTick) * 50;
}

double starvedShare(Rig& rig, Player& player) {
    player.log->clear();
    rig.run(10s);
    const auto frames = player.log->all<Frame>();
    const auto dry = std::ranges::count_if(frames, [](auto f) { return f.bufferDepth < 0ms; });
    return static_cast<double>(dry) / static_cast<double>(frames.size());
}

/// The worst disagreement of two players on different links about where the drone is.
double disagreement(const ClientSettings& settings) {
    Rig rig;
    addDrone(rig);
    Player& near = rig.join({jitteryLink(10ms, 2ms), settings});
    Player& far = rig.join({jitteryLink(70ms, 4ms), settings});
    rig.run(4s);
    double worst = 0;
    for (int sample = 0; sample < 200; ++sample) {
        rig.run(13ms);
        const auto seenBy = [&rig](Player& player) {
            return player.client->frame(rig.timeOf(player)).find(rig.game.tank, kDrone)->x;
        };
        worst = std::max(worst, std::abs(seenBy(near) - seenBy(far)));
    }
    return worst;
}

} // namespace

class BufferTest : public QObject {
    Q_OBJECT
private slots:
    void theAdaptiveBufferStartsAt100MsAndSettlesOnTheLeast() {
        Rig rig;
        Player& player = rig.join({steadyLink(80ms)});
        rig.run(1s);
        QVERIFY(std::abs(viewDelayMs(rig, player) - 140) < 1);
        rig.run(5s);
        // Transit, and the 50 ms from one snapshot to the next.
        QVERIFY(std::abs(viewDelayMs(rig, player) - 92) < 2);
        QCOMPARE(starvedShare(rig, player), 0.0);
    }

    void theAdaptiveBufferGrowsToCoverJitter() {
        Rig rig;
        Player& adaptive = rig.join({jitteryLink(300ms, 45ms)});
        Player& fixed =
            rig.join({jitteryLink(300ms, 45ms), {.buffering = Buffering::Fixed, .buffer = 52ms}});
        rig.run(10s);
        QVERIFY(starvedShare(rig, adaptive) < 0.02);
        QVERIFY(starvedShare(rig, fixed) > 0.15);
    }

    void theAdaptiveBufferKeepsToItsBounds() {
        Rig rig({.server = {.settings = {.session = {.maxBuffer = 120ms}}}});
        Player& calm = rig.join({steadyLink(0ms), {.minBuffer = 80ms}});
        Player& lossy = rig.join({{{}, {.loss = 0.4, .burst = 3}}});
        rig.run(10s);
        QVERIFY(std::abs(viewDelayMs(rig, calm) - 80) < 1);
        QVERIFY(std::abs(viewDelayMs(rig, lossy) - 120) < 1);
    }

    void theViewDelayRecoversSoonAfterADelaySpike() {
        Rig rig;
        Player& player = joinSettled(rig, 40ms);
        player.setLink(steadyLink(12s));
        rig.run(1s);
        player.setLink(player.setup.link);
        rig.run(6s + 4s);
        QVERIFY(viewDelayMs(rig, player) < 330);
        QVERIFY(player.client->stats().lead < 300ms);
    }

    void clientsAgreeWithAnAlignedBufferAndNotWithoutOne() {
        // The drone goes 0.1 m in 10 ms.
        QVERIFY(disagreement({.buffering = Buffering::Aligned}) < 0.05);
        QVERIFY(disagreement({.switches = {.interpolation = Interpolation::Off}}) > 0.45);
    }

    void aSlowLinkFallsBackAndSaysSo() {
        Rig rig;
        Player& player = joinSettled(rig, 40ms, {.buffering = Buffering::Aligned});
        QVERIFY(std::abs(viewDelayMs(rig, player) - 100) < 1);
        player.setLink(steadyLink(300ms));
        rig.run(5s);
        QVERIFY(player.log->all<Frame>().back().bufferMode == BufferMode::Fallback);
        QCOMPARE(noticesOf(*player.log, "buffer-fallback").size(), 1U);
        QCOMPARE(starvedShare(rig, player), 0.0);
        player.setLink(player.setup.link);
        rig.run(20s);
        QVERIFY(player.client->stats().bufferMode == BufferMode::Aligned);
    }

    void theClocksFollowDrift() {
        Rig rig({.record = false});
        Player& player = rig.join({steadyLink(40ms), {.buffering = Buffering::Aligned}});
        player.clock.driftPpm = 500;
        player.input.dx = 1;
        rig.run(40s);
        QVERIFY(std::abs(viewDelayMs(rig, player) - 100) < 2);
        QCOMPARE(player.client->stats().corrections, 0U);
    }
};

SYNCSCOPE_SUITE(BufferTest)
#include "buffer_test.moc"
