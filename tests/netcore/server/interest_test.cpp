#include "netcore/rig/queries.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

std::size_t timesLeftOut(const Rig& rig, Coverage coverage) {
    std::size_t times = 0;
    for (const Snapshot& snapshot : rig.log.all<Snapshot>()) {
        times += std::ranges::count(snapshot.entities, coverage, &SnapshotEntry::coverage);
    }
    return times;
}

/// A crowd in which every tank jumps about, and so costs several bytes in each tick.
void addCrowd(Rig& rig, std::uint64_t count) {
    rig.onTick = [&rig, count, random = Random(1)]() mutable {
        for (std::uint64_t id = 100; id < 100 + count; ++id) {
            rig.world[{id}].tank = {.x = random.between(0, 1000), .y = random.between(0, 1000)};
        }
    };
}

} // namespace

class InterestTest : public QObject {
    Q_OBJECT
private slots:
    void fogHidesAnEntityUntilItIsSeen() {
        Rig rig;
        addDrone(rig);
        rig.world[kDrone].exposure.seenBy = 0b10;
        const Player& player = joinSettled(rig);
        QVERIFY(!player.shown.contains(kDrone));
        QCOMPARE(timesLeftOut(rig, Coverage::Fog), rig.log.all<Snapshot>().size());
        for (const std::uint64_t seenBy : {0b11, 0b10}) {
            rig.world[kDrone].exposure.seenBy = seenBy;
            rig.run(500ms);
            QCOMPARE(player.shown.contains(kDrone), seenBy == 0b11);
        }
    }

    void aHiddenEntityLeavesNoTraceInThePackets() {
        std::array<std::vector<std::size_t>, 2> sizes;
        for (const int hidden : {0, 1}) {
            Rig rig;
            if (hidden == 1) {
                addDrone(rig);
                rig.world[kDrone].exposure.seenBy = 0;
            }
            sizes[hidden] = joinSettled(rig).sizesDown;
        }
        QVERIFY(sizes[0] == sizes[1]);
    }

    void aGameMayDecideSightItself() {
        Rig rig({.server = {.sight = [](ClientId client, EntityId) {
                     return client.value == 2 ? Sight::Full : Sight::Hidden;
                 }}});
        const Player& blind = joinSettled(rig);
        const Player& seeing = joinSettled(rig);
        QCOMPARE(blind.shown.size(), 1U);
        QCOMPARE(seeing.shown.size(), 2U);
    }

    void anEntityOutOfSightComesAtTheLowRate() {
        Rig rig;
        addDrone(rig);
        rig.world[kDrone].exposure = {.seenBy = 0, .unseen = Sight::LowRate};
        joinSettled(rig);
        rig.log.clear();
        rig.run(5s);
        QVERIFY(std::abs(static_cast<int>(timesLeftOut(rig, Coverage::Rate)) - 90) <= 1);
    }

    void someFieldsGoOnlyToTheOwnerOrTheTeam() {
        Rig rig;
        Player& owner = rig.join({.team = 0});
        Player& ally = rig.join({.team = 0});
        Player& enemy = rig.join({.team = 1});
        rig.tankOf(owner) = {.plan = 1, .ammo = 2, .secret = 3};
        rig.run(1s);
        QVERIFY(owner.shown[owner.entity()] == Tank({.plan = 1, .ammo = 2}));
        QVERIFY(ally.shown[owner.entity()] == Tank({.plan = 1}));
        QVERIFY(enemy.shown[owner.entity()] == Tank());
        QCOMPARE(rig.tankOf(owner).secret, 3);
    }

    void aSmallMoveWaitsButTheRestingValueArrives() {
        Rig rig;
        addDrone(rig, 0.2);
        Player& player = joinSettled(rig);
        QVERIFY(timesLeftOut(rig, Coverage::Threshold) > 30);
        rig.onTick = [&] { rig.world[kDrone].tank.x = 0.71; };
        rig.run(500ms);
        rig.onTick = [&] { rig.world[kDrone].tank.x = 0.72; };
        rig.run(500ms);
        QCOMPARE(player.shown[kDrone].x, 0.72);
    }

    void aBudgetHoldsAndStarvesNobody() {
        Rig rig({.server = {.settings = {.snapshotBudgetBytes = 100}}});
        addCrowd(rig, 100);
        Player& player = joinSettled(rig);
        player.sizesDown.clear();
        rig.run(1s);
        QVERIFY(std::ranges::max(player.sizesDown) <= 100 + 30);
        const ReceivedState view = player.log->all<ReceivedState>().back();
        QCOMPARE(view.rows.size(), 101U);
        QCOMPARE(view.rows[0].age, 0U);
        QVERIFY(std::ranges::max(view.rows, {}, &EntityRow::age).age < 30);
    }

    void aStateOfManyDatagramsCompletesUnderLoss() {
        Rig rig({.server = {.settings = {.snapshotBudgetBytes = 100'000}}});
        addCrowd(rig, 1000);
        const LinkModel lossy{.delay = 25ms, .loss = 0.25};
        const Player& player = rig.join({.link = {lossy, lossy}, .framePeriod = 50ms});
        rig.run(2s);
        QVERIFY(rig.log.all<Snapshot>().back().parts >= 4);
        QVERIFY(std::ranges::max(player.sizesDown) <= kMaxDatagramBytes);
        QCOMPARE(player.shown.size(), 1001U);
    }

    void refusesAnIdThatIsPublishedTwice() {
        const Tanks game;
        Server server(game, {}, Time{});
        server.beginTick(Time{});
        server.publish(game.tank, kDrone, {});
        server.publish(game.tank, kDrone, {});
        VERIFY_ERROR("entity 100 was published twice", server.endTick(Time{}));
    }
};

SYNCSCOPE_SUITE(InterestTest)
#include "interest_test.moc"
