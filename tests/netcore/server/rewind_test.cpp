#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

struct Shot {
    double seenX = 0;
    double presentX = 0;
    std::optional<Tank> rewound;
    Rewind record;
};

/// Fires at the drone as the player sees it now.
Shot shoot(Rig& rig, Player& player) {
    Shot shot{.seenX = player.shown.at(kDrone).x};
    rig.onAction = [&](const TakenIntent& intent, Drive&) {
        const Rewound moment = rig.server->rewind(*intent.action);
        shot.rewound = rig.server->stateAt(moment, rig.game.tank, kDrone);
        shot.presentX = rig.world[kDrone].tank.x;
        rig.server->judge(moment, kDrone, true, 0.5);
    };
    rig.act(player, Trick::Fire);
    rig.run(2s);
    shot.record = rig.log.all<Rewind>().at(0);
    return shot;
}

double ticksRewound(const Rewind& record) {
    return static_cast<double>(record.tick.value) - record.usedTick;
}

} // namespace

class RewindTest : public QObject {
    Q_OBJECT
private slots:
    void judgesAShotWhereThePlayerSawTheTarget() {
        Rig rig;
        addDrone(rig);
        const Shot shot = shoot(rig, joinSettled(rig, 50ms));
        QVERIFY(shot.presentX - shot.seenX > 0.5);
        QVERIFY(std::abs(shot.rewound->x - shot.seenX) < 1e-9);
        QVERIFY(shot.record.clamp == Clamp::None);
        QCOMPARE(shot.record.targetValues[0].asReal(), shot.rewound->x);
    }

    void rewindsNoFurtherThanTheCap() {
        Rig rig;
        addDrone(rig);
        const Shot shot = shoot(rig, joinSettled(rig, 400ms));
        QVERIFY(shot.record.clamp == Clamp::Cap);
        QCOMPARE(ticksRewound(shot.record), 4.0);
        QVERIFY(shot.rewound->x - shot.seenX > 2);
    }

    void rewindsNoFurtherThanItsHistory() {
        Rig rig({.server = {.settings = {.history = 300ms, .maxRewind = 5s}}});
        addDrone(rig);
        const Shot shot = shoot(rig, joinSettled(rig, 600ms));
        QVERIFY(shot.record.clamp == Clamp::History && shot.rewound);
    }

    void holdsAClaimAgainstTheRoundTrip() {
        Rig rig({.server = {.settings = {.maxRewind = 1s}}});
        joinSettled(rig, 50ms);
        const Tick now = rig.server->tick();
        const Rewound moment = rig.server->rewind(
            {.client = {1}, .tick = now, .viewTick = static_cast<double>(now.value) - 18});
        QVERIFY(moment.clamp == Clamp::RoundTrip);
        QVERIFY(moment.usedTick - moment.claimedTick > 6);
    }

    void neverBlendsAcrossATeleport() {
        Rig rig;
        rig.world[kDrone] = {};
        rig.run(1s);
        const auto before = static_cast<double>(rig.server->tick().value);
        rig.world[kDrone] = {{.x = 900}, {.teleported = true}};
        rig.run(100ms);
        QCOMPARE(rig.server->stateAt({.usedTick = before + 0.9}, rig.game.tank, kDrone)->x, 500.0);
        QCOMPARE(rig.server->stateAt({.usedTick = before + 1}, rig.game.tank, kDrone)->x, 900.0);
        QVERIFY(!rig.server->stateAt({.usedTick = before}, rig.game.tank, {5}));
    }
};

SYNCSCOPE_SUITE(RewindTest)
#include "rewind_test.moc"
