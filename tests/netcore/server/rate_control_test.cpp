#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

#include <numeric>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

DuplexModel narrowDown(double bytesPerSecond) {
    return {.up = {.delay = 25ms}, .down = {.delay = 25ms, .bytesPerSecond = bytesPerSecond}};
}

/// One player among drones that move at random, 1 m further from it for each. A hundred of them
/// want about 5 kB/s. Each tick emits a numbered event.
struct Crowd {
    Crowd(std::uint64_t drones, const DuplexModel& link) : player(rig.join({link})) {
        rig.onTick = [this, drones] {
            for (std::uint64_t index = 0; index < drones; ++index) {
                Tank& tank = rig.world[EntityId{kDrone.value + index}].tank;
                tank.x = 501 + static_cast<double>(index) + random.between(-0.5, 0.5);
                tank.y = 500 + random.between(-0.5, 0.5);
            }
            if (rig.server->isConnected(player.id())) {
                rig.server->emitEvent(rig.game.ping, {pings++});
            }
        };
    }

    struct Traffic {
        double down = 0; ///< Bytes a second, with headers.
        double up = 0;
        Micros longestQueue{}; ///< In either direction.
    };

    Traffic run(Micros length) {
        player.sizesDown.clear();
        player.sizesUp.clear();
        Traffic traffic;
        for (const Micros end = rig.now() + length; rig.now() < end;) {
            rig.run(50ms);
            traffic.longestQueue = std::max({traffic.longestQueue, player.down.backlog(rig.now()),
                                             player.up.backlog(rig.now())});
        }
        const auto rateOf = [length](const std::vector<std::size_t>& sizes) {
            return std::accumulate(sizes.begin(), sizes.end(),
                                   28.0 * static_cast<double>(sizes.size())) /
                   toSeconds(length);
        };
        traffic.down = rateOf(player.sizesDown);
        traffic.up = rateOf(player.sizesUp);
        return traffic;
    }

    Rig rig;
    Player& player;
    Random random{1};
    std::int64_t pings = 0;
};

std::vector<Notice> rateNoticesOf(const RecordLog& log) {
    return recordsWhere<Notice>(log, [](const Notice& r) { return r.topic.starts_with("rate-"); });
}

} // namespace

class RateControlTest : public QObject {
    Q_OBJECT
private slots:
    void aWideLinkWithLossAndJitterIsNotLimited() {
        const LinkModel radio{.delay = 65ms, .jitter = 25ms, .loss = 0.05, .reorder = 0.01};
        Crowd crowd(100, {radio, radio});
        crowd.run(2s);
        crowd.rig.log.clear();
        crowd.run(30s);
        QCOMPARE(rateNoticesOf(crowd.rig.log).size(), 0U);
        QCOMPARE(rateNoticesOf(*crowd.player.log).size(), 0U);
    }

    void aNarrowLinkIsFilledAndEveryEventArrivesOnce() {
        Crowd crowd(100, narrowDown(2000));
        crowd.run(10s);
        const auto traffic = crowd.run(30s);
        QVERIFY(traffic.down > 1700 && traffic.down < 2050);
        QVERIFY(traffic.longestQueue < 1s);

        std::vector<std::int64_t> expected(crowd.player.pings.size());
        std::iota(expected.begin(), expected.end(), 0);
        QCOMPARE(crowd.player.pings, expected);
        QVERIFY(std::ssize(expected) > crowd.pings - 30);

        const Notice cut = noticesOf(crowd.rig.log, "rate-congested").back();
        QVERIFY(cut.client == crowd.player.id() && cut.amount >= 900 && cut.amount < 2000);
        QVERIFY(!noticesOf(crowd.rig.log, "rate-raised").empty());
    }

    void underALimitTheOwnEntityAndNearOnesComeFirst() {
        Crowd crowd(300, narrowDown(3000));
        crowd.run(10s);
        crowd.rig.log.clear();
        crowd.run(20s);
        std::map<std::uint64_t, int> deferred;
        const auto snapshots = crowd.rig.log.all<Snapshot>();
        for (const Snapshot& snapshot : snapshots) {
            for (const SnapshotEntry& entry : snapshot.entities) {
                ++deferred[entry.entity.value];
            }
        }
        const auto updatesOf = [&](std::uint64_t id) {
            return std::ssize(snapshots) - deferred[id];
        };
        QVERIFY(snapshots.size() >= 80 && snapshots.size() < 200);
        QCOMPARE(deferred[crowd.player.entity().value], 0);
        QVERIFY(updatesOf(kDrone.value + 299) > 0);
        QVERIFY(updatesOf(kDrone.value) > 2 * updatesOf(kDrone.value + 299));
    }

    void aFullStateIsSpreadOverTime() {
        Crowd crowd(400, narrowDown(6000));
        QVERIFY(crowd.run(10s).longestQueue < 2s);
        QCOMPARE(crowd.player.shown.size(), 401U);
        QVERIFY(!noticesOf(crowd.rig.log, "rate-window-full").empty());
    }

    void bothSidesSendLessInAnOutageAndAllAgainAfterIt() {
        Crowd crowd(100, steadyLink(50ms));
        crowd.run(2s);
        const auto steady = crowd.run(3s);
        crowd.player.setLink(deadLink());
        crowd.run(1s);
        for (int second = 0; second < 8; ++second) {
            const auto silent = crowd.run(1s);
            QVERIFY(silent.down > 0 && silent.down < steady.down / 2);
            QVERIFY(silent.up > 0 && silent.up < steady.up * 0.7);
        }
        crowd.player.setLink(steadyLink(50ms));
        crowd.run(1500ms);
        QVERIFY(crowd.run(1s).down > 0.9 * steady.down);
        for (const MemoryTap* log : {&crowd.rig.log, crowd.player.log.get()}) {
            QCOMPARE(noticesOf(*log, "rate-no-acks").back().amount, 500);
            QCOMPARE(rateNoticesOf(*log).back().topic, "rate-unlimited");
        }
    }

    void theQueueThatAPauseLeavesIsGoneInThreeSeconds() {
        auto trace = std::make_shared<CapacityTrace>();
        for (Micros moment = 250ms; moment < 60s; moment += moment == 10s ? 2000ms : 250ms) {
            trace->moments.push_back(moment);
        }
        const LinkModel pausing{.delay = 25ms, .capacityTrace = trace};
        Crowd crowd(50, {pausing, pausing});
        crowd.run(15s);
        QVERIFY(crowd.run(10s).longestQueue <= 250ms);
    }

    void theRateClimbsBackWhenTheLinkWidens() {
        const double wanted = [] {
            Crowd free(100, steadyLink(50ms));
            free.run(2s);
            return free.run(2s).down;
        }();
        Crowd crowd(100, narrowDown(2000));
        crowd.run(15s);
        crowd.player.setLink(steadyLink(50ms));
        crowd.run(5s);
        QVERIFY(crowd.run(1s).down > 0.9 * wanted);
        crowd.run(5s);
        QCOMPARE(rateNoticesOf(crowd.rig.log).back().topic, "rate-unlimited");
    }

    void aLongerRouteIsNotTakenForAQueue() {
        Crowd crowd(100, steadyLink(50ms));
        crowd.run(2s);
        const double steady = crowd.run(3s).down;
        crowd.player.setLink(steadyLink(600ms));
        crowd.run(15s);
        QVERIFY(crowd.run(3s).down > 0.95 * steady);
        QVERIFY(noticesOf(crowd.rig.log, "rate-congested").empty());
    }

    void anUploadSharesTheLimitWithInput() {
        Crowd crowd(0, {.up = {.delay = 25ms, .bytesPerSecond = 3000}, .down = {.delay = 25ms}});
        crowd.run(3s);
        crowd.player.client->upload(Payload(30'000));
        crowd.run(5s);
        const auto traffic = crowd.run(10s);
        QVERIFY(traffic.up > 2000 && traffic.longestQueue < 700ms);
        crowd.run(30s);
        QCOMPARE(textsOf(crowd.player.news, ClientNews::What::UploadDone), "\n");
    }

    void inputsAreInTimeOnALinkThatDeliversInBursts() {
        for (const double bytesPerSecond : {15'000, 6000, 4500, 3000}) {
            const LinkModel bursty{.delay = 25ms, .capacityTrace = burstsOf(bytesPerSecond)};
            Crowd crowd(0, {bursty, bursty});
            crowd.run(10s);
            crowd.rig.log.clear();
            crowd.run(30s);
            QVERIFY(appliedFrom(crowd.rig, IntentSource::Own).size() >= 597); // Of 600.
        }
    }
};

SYNCSCOPE_SUITE(RateControlTest)
#include "rate_control_test.moc"
