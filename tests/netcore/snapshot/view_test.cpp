// What a client learns of lives, fog and private fields.

#include "support/errors.hpp"
#include "support/suite.hpp"

#include "netcore/rig/codec_rig.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::test;

class ViewTest : public QObject {
    Q_OBJECT
private slots:
    void carriesIdsOfAll64Bits() {
        CodecRig rig(boatGame());
        rig.actors = {{0, boatAt(1, 2)}, {UINT64_MAX - 1, boatAt(3.1, 4)}};
        rig.exchange();
        QCOMPARE(rig.seen(0)->values[kY].asReal(), 2.0);
        QCOMPARE(rig.seen(UINT64_MAX - 1)->values[kX].asReal(), 3.0);
    }

    void tellsLeavingViewFromRemovalThroughLoss() {
        CodecRig rig(boatGame());
        rig.actors = {{1, boatAt(1, 1)}, {2, boatAt(2, 2)}};
        rig.exchange();
        rig.actors[1].hidden = true;
        rig.actors.erase(2);
        for (int lost = 0; lost < 200; ++lost) { // Long enough to lose the baseline.
            rig.send();
        }
        QVERIFY(!rig.exchange().baseline);
        QCOMPARE(rig.decoder.departures().size(), 2U);
        QVERIFY(!rig.decoder.departures()[0].removed);
        QVERIFY(rig.decoder.departures()[1].removed);
        const ViewBatch batch = rig.decoder.batch();
        QCOMPARE(batch.rows.size(), 1U);
        QCOMPARE(batch.rows[0].flags, EntityRow::kRemoved);
        QCOMPARE(batch.values[kX].asReal(), 2.0);
    }

    void removesWhatNoBaselineEverHeld() {
        CodecRig rig(boatGame());
        rig.exchange();
        rig.actors[5] = boatAt(1, 1);
        rig.receive(rig.send()[0]);
        rig.actors.clear();
        rig.exchange();
        QCOMPARE(rig.decoder.departures().size(), 1U);
        QVERIFY(rig.decoder.departures()[0].removed);
    }

    void comingIntoViewIsNoSpawn() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 1);
        rig.actors[1].hidden = true;
        rig.exchange();
        rig.actors[1].hidden = false;
        rig.actors[2] = boatAt(2, 2);
        rig.exchange();
        QCOMPARE(rig.decoder.batch().rows[0].flags, 0);
        QCOMPARE(rig.decoder.batch().rows[1].flags, EntityRow::kSpawned);
    }

    void aReusedIdStartsANewLife() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 1);
        rig.exchange();
        rig.actors[1].flags = EntityRow::kSpawned;
        rig.send();
        rig.exchange();
        QCOMPARE(rig.seen(1)->since.value, 2);
        const ViewBatch batch = rig.decoder.batch();
        QCOMPARE(batch.rows.size(), 2U);
        QCOMPARE(batch.rows[0].flags, EntityRow::kRemoved);
        QCOMPARE(batch.rows[1].flags, EntityRow::kSpawned);
    }

    void aTeleportSurvivesLossAndIsToldOnce() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 1);
        rig.exchange();
        rig.actors[1] = boatAt(900, 1);
        rig.actors[1].flags = EntityRow::kTeleported;
        rig.publish();
        rig.send();
        rig.receive(rig.send()[0]);
        QCOMPARE(rig.seen(1)->jumped.value, 2);
        QCOMPARE(rig.decoder.batch().rows[0].flags, EntityRow::kTeleported);
        rig.exchange();
        QCOMPARE(rig.decoder.batch().rows[0].flags, 0);
    }

    void showsEachAccessItsOwnFields() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 1);
        for (const auto& [access, fuel, cargo] :
             {std::tuple(Access::Team, 50, 0), {Access::Owner, 50, 7}, {Access::Everyone, 0, 0}}) {
            rig.actors[1].access = access;
            rig.exchange();
            QCOMPARE(rig.seen(1)->values[kFuel].asInteger(), fuel);
            QCOMPARE(rig.seen(1)->values[kCargo].asInteger(), cargo);
            QCOMPARE(rig.seen(1)->values[kSecret].asInteger(), 0);
            QVERIFY(rig.decoder.departures().empty());
        }
    }

    void theBytesDoNotDependOnWhatIsHidden() {
        CodecRig plain(boatGame(1));
        CodecRig busy(boatGame(1));
        for (int tick = 0; tick < 60; ++tick) {
            plain.actors[10] = busy.actors[10] = boatAt(tick * 0.25, 5);
            const auto lurker = static_cast<std::uint64_t>(tick % 9);
            busy.actors.erase(lurker + 1);
            busy.actors[lurker] = boatAt(tick * 7, tick);
            busy.actors[lurker].hidden = true;
            for (const BoatSlot slot : {kFuel, kCargo, kSecret}) {
                busy.actors[10].values[slot] = Value::integer(tick);
            }
            busy.actors[10].values[kTarget] = {lurker};
            const SentPart part = busy.exchange();
            QVERIFY(part.bytes == plain.exchange().bytes);
            QCOMPARE(part.coverageOf(lurker), Coverage::Fog);
        }
    }

    void aControlledEntityKeepsItsReferenceIntoFog() {
        CodecRig rig(boatGame());
        rig.actors = {{1, boatAt(1, 1)}, {2, boatAt(2, 2)}};
        rig.actors[1].pace = Pace::Controlled;
        rig.actors[1].values[kTarget] = {2};
        rig.actors[2].hidden = true;
        rig.exchange();
        QCOMPARE(rig.seen(1)->values[kTarget].bits, 2U);
    }

    void refusesAFaultyBatchAndKeepsTheWorld() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 1);
        rig.publish();
        const std::vector<Value> two(16);
        const auto publish = [&](std::int64_t tick, const std::vector<EntityRow>& rows) {
            rig.world.publish({tick}, rows, two);
        };
        VERIFY_ERROR("already published", publish(1, {{{1}}, {{2}}}));
        VERIFY_ERROR("entity 2 occurs twice", publish(2, {{{2}}, {{2}}}));
        VERIFY_ERROR("kind 1", publish(2, {{{1}}, {{2}, 1}}));
        VERIFY_ERROR("reserved id", publish(2, {{{1}}, {kNoEntity}}));
        VERIFY_ERROR("need 8 values", publish(2, {{{1}}}));
        QCOMPARE(rig.world.entities().size(), 1U);
        publish(2, {{{9}}, {{1}}});
        QCOMPARE(rig.world.entities()[0].born.value, 1);
        QCOMPARE(rig.world.entities()[0].row, 1U);
    }

    void refusesAFaultyListOfWhatIsVisible() {
        CodecRig rig(boatGame());
        rig.actors = {{1, boatAt(1, 1)}, {2, boatAt(2, 2)}};
        rig.exchange();
        VERIFY_ERROR("ticks must increase", rig.encoder.encode(rig.world, {}));
        rig.publish();
        VERIFY_ERROR("order", rig.encoder.encode(rig.world, std::vector<Visible>{{1}, {0}}));
        VERIFY_ERROR("range", rig.encoder.encode(rig.world, std::vector<Visible>{{2}}));
        VERIFY_ERROR("kind 'boat'", rig.encoder.encode(rig.world, {}, {.roomBytes = 40}));
    }

    void peersWithOtherSettingsOrRolesDiffer() {
        const std::uint64_t usual = SnapshotFormat(boatGame()).hash();
        QVERIFY(SnapshotFormat(boatGame(), {.entropyCoding = false}).hash() != usual);
        Description turned = boatGame();
        std::swap(turned.kinds[0].fields[kX].role, turned.kinds[0].fields[kY].role);
        QVERIFY(SnapshotFormat(turned).hash() != usual);
    }
};

SYNCSCOPE_SUITE(ViewTest)
#include "view_test.moc"
