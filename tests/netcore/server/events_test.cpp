#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

class EventsTest : public QObject {
    Q_OBJECT
private slots:
    void aDamageNumberIsNeverDoubled() {
        Rig rig;
        Player& player = joinSettled(rig);
        // Every datagram comes twice, and no ack gets back, so the event is sent again and again.
        player.setLink({deadLink().up, {.delay = 50ms, .duplicate = 1}});
        rig.inNextTick([&] { rig.server->emitEvent(rig.game.hit, {player.entity(), 7}); });
        rig.run(3s);
        const auto carrying = recordsWhere<Packet>(
            *player.log, [](const Packet& packet) { return !packet.events.empty(); });
        QVERIFY(carrying.size() > 3);
        QCOMPARE(player.hits.size(), 1U);
        QCOMPARE(player.hits[0].damage, 7);
    }

    void anEventWaitsForTheRenderTime() {
        Rig rig;
        Player& player = joinSettled(rig, 100ms, {.buffering = Buffering::Fixed, .buffer = 200ms});
        std::optional<double> behind;
        player.afterFrame = [&behind](const Scene& scene) {
            for (const ShownEvent& event : scene.events) {
                behind = scene.renderTick - static_cast<double>(event.tick.value);
            }
        };
        rig.inNextTick([&] { rig.server->emitEvent(rig.game.ping, {1}); });
        rig.run(1s);
        QVERIFY(behind >= 0.0 && behind < 0.35);
        const Event shown = player.log->all<Event>().at(0);
        QVERIFY(!shown.late && shown.time - *shown.arrival > 190ms);
        QVERIFY(shown.id == rig.log.all<Event>().at(0).id);
    }

    void aLostEventComesLateAndHoldsUpNoSnapshot() {
        Rig rig;
        Player& player = joinSettled(rig, 400ms);
        player.passDown = [sent = 0](const Payload&) mutable { return ++sent != 1; };
        rig.onTick = [&, serial = 0]() mutable {
            if (serial < 2) {
                rig.server->emitEvent(rig.game.ping, {++serial});
            }
        };
        rig.run(2s);
        QVERIFY(player.pings == std::vector<std::int64_t>({1, 2}));
        const Event first = player.log->all<Event>().at(0);
        QVERIFY(first.late);
        const auto meanwhile = recordsWhere<ReceivedState>(*player.log, [&](const auto& state) {
            return state.tick > first.tick && state.time < *first.arrival;
        });
        QVERIFY(meanwhile.size() >= 8);
    }

    void fifteenSecondsOfSilenceLoseNoEvent() {
        Rig rig({.record = false});
        Player& player = joinSettled(rig, 1s);
        std::vector<std::int64_t> emitted;
        rig.onTick = [&] {
            for (int each = 0; each < 10; ++each) {
                rig.server->emitEvent(rig.game.ping, {emitted.emplace_back(std::ssize(emitted))});
            }
        };
        blackOut(rig, player, 15s);
        rig.onTick = {};
        rig.run(8s);
        QCOMPARE(textsOf(player.news, ClientNews::What::Disconnected), "");
        QVERIFY(player.pings == emitted);
    }

    void anOverflowEndsTheConnectionWithThatReason() {
        Rig rig({.server = {.settings = {.maxQueuedEvents = 20}}});
        Player& player = joinSettled(rig, 100ms, {.reconnect = false});
        player.passUp = [](const Payload&) { return false; };
        rig.onTick = [&] { rig.server->emitEvent(rig.game.ping, {1}); };
        rig.run(2s);
        QVERIFY(contains(textsOf(player.news, ClientNews::What::Disconnected), "overflowed"));
    }

    void hitsOfOneTickAreMergedByTheGamesRule() {
        for (const bool merging : {true, false}) {
            Rig rig({.server = {.settings = {.session = {.savings = {.eventMerging = merging}}}}});
            const Player& player = joinSettled(rig);
            rig.inNextTick([&] {
                for (const Hit& hit : {Hit{{8}, 1}, Hit{{9}, 20}, Hit{{8}, 300}}) {
                    rig.server->emitEvent(rig.game.hit, hit);
                }
            });
            rig.run(1s);
            QCOMPARE(player.hits.size(), merging ? 2U : 3U);
            QCOMPARE(player.hits[0].damage, merging ? 301 : 1);
        }
    }

    void anEventReachesOnlyItsAudience() {
        Rig rig;
        const Player& blue = rig.join({.team = 0});
        const Player& red = rig.join({.team = 1});
        rig.world[kDrone].exposure.seenBy = 0b01;
        rig.run(1s);
        rig.inNextTick([&] {
            rig.world.erase(kDrone);
            rig.server->emitEvent(rig.game.ping, {1}, {.about = kDrone});
            rig.server->emitEvent(rig.game.ping, {2}, {.team = 1});
            rig.server->emitEvent(rig.game.ping, {3}, {.client = blue.id()});
            rig.server->emitEvent(rig.game.ping, {4});
        });
        rig.run(1s);
        QVERIFY(blue.pings == std::vector<std::int64_t>({1, 3, 4}));
        QVERIFY(red.pings == std::vector<std::int64_t>({2, 4}));
    }

    void eventsAreNotReplayedIntoANewEpoch() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.inNextTick([&] { rig.server->emitEvent(rig.game.ping, {1}); });
        blackOut(rig, player, 1s);
        rig.restart(player);
        rig.run(2s);
        rig.inNextTick([&] { rig.server->emitEvent(rig.game.ping, {2}); });
        rig.run(1s);
        QVERIFY(player.pings == std::vector<std::int64_t>{2});
    }

    void anEventThatCameBeforeTheEndIsStillShown() {
        Rig rig;
        const Player& player = joinSettled(rig, 100ms, {.buffering = Buffering::Fixed});
        rig.inNextTick([&] { rig.server->emitEvent(rig.game.ping, {1}); });
        rig.run(50ms);
        rig.server->close(rig.serverTime(), "over");
        rig.run(1s);
        QCOMPARE(player.pings.size(), 1U);
    }
};

SYNCSCOPE_SUITE(EventsTest)
#include "events_test.moc"
