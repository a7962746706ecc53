#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

class ReconnectTest : public QObject {
    Q_OBJECT
private slots:
    void nothingStaleSurvivesAReconnect() {
        for (const bool restarted : {false, true}) {
            Rig rig;
            rig.world[kDrone] = {};
            Player& player = joinSettled(rig);
            // Out of touch, the client walks on and blinks, and the world changes behind its back.
            player.setLink(deadLink());
            player.input.dx = 1;
            rig.act(player, Trick::Blink);
            rig.world.erase(kDrone);
            rig.tankOf(player).level = 7;
            rig.run(2s);
            QVERIFY(player.shown.contains(kDrone) && player.shown[player.entity()].x > 510);

            player.input = {};
            player.setLink(player.setup.link);
            if (restarted) {
                rig.restart(player);
            } else {
                player.client->reconnect(rig.timeOf(player));
            }
            const std::map<EntityId, Tank> truth{{player.entity(), {.level = 7}}};
            bool fresh = true;
            player.afterFrame = [&](const Scene&) {
                fresh = fresh && (player.shown.empty() || player.shown == truth);
            };
            rig.run(2s);
            QVERIFY(fresh && player.shown == truth);
            QCOMPARE(player.playingActions, 0U);
            QVERIFY(rig.log.all<Action>().empty() && correctionsOf(player).empty());

            const auto snapshots = recordsWhere<Snapshot>(
                *player.log, [](const Snapshot& r) { return r.epoch.value == 2; });
            QVERIFY(snapshots.front().full && !snapshots.back().full);
        }
    }

    void aClientReturnsFromANewAddress() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.address = Address::loopback(777);
        player.client->reconnect(rig.timeOf(player));
        player.input.dx = 1;
        rig.run(2s);
        QCOMPARE(rig.log.all<Connection>().back().address, "127.0.0.1:777");
        QVERIFY(rig.tankOf(player).x > 510);
    }

    void aLateJoinerGetsTheWholeWorld() {
        Rig rig;
        Player& early = joinSettled(rig);
        rig.tankOf(early) = {.x = 7, .health = 3, .level = 9};
        rig.run(10s);
        Player& late = joinSettled(rig);
        QVERIFY(late.shown[early.entity()] == rig.tankOf(early));
    }

    void aClientThatJoinsDuringAServerStallSoonPlays() {
        Rig rig;
        rig.stallServer(3s);
        Player& player = rig.join({steadyLink(100ms)});
        player.input.dx = 1;
        rig.run(4s);
        QVERIFY(rig.tankOf(player).x > 502);
    }

    void theHandshakeSurvivesTheLossOfAnyOfItsDatagrams() {
        for (int lost = 0; lost < 16; ++lost) {
            Rig rig;
            Player& player = rig.join({steadyLink(100ms)});
            const auto losing = [](int mask) {
                return [mask](const Payload&) mutable {
                    return (std::exchange(mask, mask >> 1) & 1) == 0;
                };
            };
            player.passUp = losing(lost & 3);
            player.passDown = losing(lost >> 2);
            rig.run(2s);
            QCOMPARE(rig.log.all<Connection>().size(), 1U);
            QCOMPARE(player.shown.size(), 1U);
        }
    }
};

SYNCSCOPE_SUITE(ReconnectTest)
#include "reconnect_test.moc"
