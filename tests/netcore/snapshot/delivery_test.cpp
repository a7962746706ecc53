// Datagrams that are many, lost, late, repeated or damaged.

#include "support/suite.hpp"

#include "netcore/rig/codec_rig.hpp"

#include <syncscope/netcore/sim/random.hpp>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::test;

namespace {

CodecRig crowdedRig(int boats) {
    CodecRig rig(boatGame());
    rig.options.budgetBytes = SIZE_MAX;
    Random random(3);
    for (int count = 0; count < boats; ++count) {
        rig.actors[random.next()] = boatAt(random.between(0, 16000), random.between(0, 16000));
    }
    return rig;
}

} // namespace

class DeliveryTest : public QObject {
    Q_OBJECT
private slots:
    void neverAppliesAStaleOrRepeatedPart() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 0);
        const SentPart older = rig.send()[0];
        rig.actors[1] = boatAt(2, 0);
        const SentPart newer = rig.exchange();
        QCOMPARE(rig.receive(older), DecodeOutcome::Stale);
        QCOMPARE(rig.receive(newer), DecodeOutcome::Duplicate);
        QCOMPARE(rig.seen(1)->values[kX].asReal(), 2.0);
    }

    void refusesADeltaWithoutItsBaseline() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 0);
        rig.encoder.acknowledge(rig.send()[0].tick, 0);
        QCOMPARE(rig.receive(rig.send()[0]), DecodeOutcome::Undecodable);
        QVERIFY(!rig.decoder.tick());
    }

    void buildsOnTheNewestAcknowledgedUntilItIsTooOld() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(1, 0);
        QVERIFY(!rig.exchange().baseline);
        rig.exchange();
        rig.encoder.acknowledge({1}, 0);
        rig.encoder.acknowledge({99}, 0);
        for (int age = 1; age <= 41; ++age) {
            const SentPart part = rig.send()[0];
            QVERIFY(part.baseline == (age <= 40 ? std::optional(Tick{2}) : std::nullopt));
            const Decoded decoded = rig.decoder.decode(part.tick, part.bytes);
            QCOMPARE(decoded.outcome, DecodeOutcome::Applied);
            QVERIFY(decoded.baseline == part.baseline);
        }
    }

    void eachPartDecodesAlone() {
        CodecRig rig = crowdedRig(600);
        const std::vector<SentPart> parts = rig.send();
        QVERIFY(parts.size() > 5);
        std::size_t entities = 0;
        for (const SentPart& part : parts) {
            QVERIFY(part.bytes.size() <= rig.options.roomBytes);
            SnapshotDecoder decoder(rig.format);
            const Decoded decoded = decoder.decode(part.tick, part.bytes);
            QCOMPARE(decoded.outcome, DecodeOutcome::Applied);
            QCOMPARE(decoded.part, part.part);
            QCOMPARE(decoded.parts, parts.size());
            QCOMPARE(decoder.viewHash(), part.viewHash);
            entities += decoder.entities().size();
        }
        QCOMPARE(entities, 600U);
    }

    void aFullStateCompletesAtAQuarterLostAndThenShrinks() {
        CodecRig rig = crowdedRig(3000);
        Random random(4);
        for (int tick = 0; tick < 12; ++tick) {
            for (const SentPart& part : rig.send()) {
                if (!random.chance(0.25)) {
                    random.chance(0.25) ? rig.receive(part) : rig.deliver(part);
                }
            }
        }
        QCOMPARE(rig.decoder.entities().size(), 3000U);
        rig.exchange();
        QVERIFY(bytesOf(rig.send()) < 30);
    }

    void splitsIdleEntitiesThatTakeNoRoom() {
        CodecRig rig(boatGame());
        rig.options.budgetBytes = SIZE_MAX;
        for (std::uint64_t id = 0; id < 9000; ++id) {
            rig.actors[id] = boatAt(1, 1);
        }
        for (int tick = 0; tick < 3; ++tick) {
            rig.exchange();
            QCOMPARE(rig.decoder.entities().size(), 9000U);
            QCOMPARE(rig.seen(8999)->sampled.value, rig.tick.value);
        }
    }

    void sendsTheValuesWhenTheirDeltaWouldNotFit() {
        CodecRig rig({.kinds = {{"grid", {{.name = "cell", .count = 100}}}}});
        rig.options.roomBytes = rig.format.minRoomBytes();
        Random random(5);
        for (int tick = 0; tick < 5; ++tick) {
            rig.actors[1].values.resize(100);
            std::ranges::generate(rig.actors[1].values, [&] { return Value{random.next()}; });
            const SentPart part = rig.exchange();
            QVERIFY(part.bytes.size() <= rig.options.roomBytes);
            QVERIFY(std::ranges::equal(rig.seen(1)->values, rig.actors[1].values));
        }
    }

    void refusesAPayloadOfAnotherLength() {
        CodecRig rig = crowdedRig(20);
        SentPart part = rig.send()[0];
        part.bytes.push_back(std::byte{0});
        QCOMPARE(rig.receive(part), DecodeOutcome::Undecodable);
        part.bytes.resize(part.bytes.size() / 2);
        QCOMPARE(rig.receive(part), DecodeOutcome::Undecodable);
        part.bytes.clear();
        QCOMPARE(rig.receive(part), DecodeOutcome::Undecodable);
    }
};

SYNCSCOPE_SUITE(DeliveryTest)
#include "delivery_test.moc"
