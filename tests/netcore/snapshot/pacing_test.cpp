// What a snapshot leaves out, and that it all arrives in the end.

#include "support/suite.hpp"

#include "netcore/rig/codec_rig.hpp"

#include <syncscope/netcore/sim/random.hpp>

#include <deque>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::test;

namespace {

void scatter(CodecRig& rig, Random& random) {
    for (auto& [id, actor] : rig.actors) {
        actor.values = boatAt(random.between(0, 16000), random.between(0, 16000)).values;
    }
}

} // namespace

class PacingTest : public QObject {
    Q_OBJECT
private slots:
    void aSlowFieldGoesOnlyWhenItChanges() {
        CodecRig rig(boatGame());
        rig.actors[1] = boatAt(0, 0);
        rig.exchange();
        rig.actors[1] = boatAt(5, 0);
        QCOMPARE(rig.exchange().bitsOf(kRank), 0.0);
        rig.actors[1].values[kRank] = Value::integer(2);
        QVERIFY(rig.send()[0].bitsOf(kRank) > 0);
        rig.exchange();
        QCOMPARE(rig.seen(1)->values[kRank].asInteger(), 2);
    }

    void aLowRateEntityKeepsItsOwnSampleTick() {
        CodecRig rig(boatGame());
        for (int tick = 1; tick <= 20; ++tick) {
            rig.actors[1] = boatAt(tick, 0);
            rig.actors[1].pace = Pace::LowRate;
            const int sampled = tick - (tick - 1) % 5;
            QCOMPARE(rig.exchange().coverageOf(1),
                     tick == sampled ? Coverage::Sent : Coverage::Rate);
            QCOMPARE(rig.seen(1)->values[kX].asReal(), sampled);
            QCOMPARE(rig.decoder.batch().rows[0].age, static_cast<unsigned>(tick - sampled));
        }
    }

    void anOlderBaselineNeverTakesAnEntityBack() {
        CodecRig rig(boatGame());
        for (int tick = 1; tick <= 12; ++tick) {
            rig.actors[1] = boatAt(tick, 0);
            rig.actors[1].pace = Pace::LowRate;
            const SentPart part = rig.send()[0];
            QCOMPARE(tick == 1 ? rig.deliver(part) : rig.receive(part), DecodeOutcome::Applied);
            QCOMPARE(rig.seen(1)->values[kX].asReal(), tick - (tick - 1) % 5);
        }
    }

    void aSmallChangeWaitsUntilItGrowsOrRests() {
        CodecRig rig(boatGame(1));
        const auto seenAfter = [&](double x) {
            rig.actors[1] = boatAt(x, 0);
            const Coverage coverage = rig.exchange().coverageOf(1);
            return std::pair(rig.seen(1)->values[kX].asReal(), coverage);
        };
        seenAfter(10);
        QVERIFY(seenAfter(10.5) == std::pair(10.0, Coverage::Threshold));
        QVERIFY(seenAfter(11) == std::pair(11.0, Coverage::Sent));
        QVERIFY(seenAfter(11.25) == std::pair(11.0, Coverage::Threshold));
        rig.send(); // The first snapshot of the rest is lost.
        QVERIFY(seenAfter(11.25) == std::pair(11.25, Coverage::Sent));
    }

    void aThresholdHoldsBackNoOtherField() {
        CodecRig rig(boatGame(1));
        rig.actors[1] = boatAt(10, 0);
        rig.exchange();
        rig.actors[1].values[kHull] = Value::integer(60);
        rig.send();
        rig.actors[1].values[kX] = Value::real(10.25);
        rig.exchange();
        QCOMPARE(rig.seen(1)->values[kHull].asInteger(), 60);
    }

    void aControlledEntityIgnoresThresholdAndBudget() {
        CodecRig rig(boatGame(100));
        rig.options.budgetBytes = 1;
        Random random(1);
        for (std::uint64_t id = 0; id < 30; ++id) {
            rig.actors[id].priority = 100;
        }
        for (int tick = 0; tick < 20; ++tick) {
            scatter(rig, random);
            rig.actors[7] = boatAt(tick * 0.25, 0);
            rig.actors[7].pace = Pace::Controlled;
            rig.exchange();
            QCOMPARE(rig.seen(7)->values[kX].asReal(), tick * 0.25);
        }
    }

    void theBudgetHoldsAndStarvesNothing() {
        CodecRig rig(boatGame());
        rig.options.budgetBytes = 150;
        for (std::uint64_t id = 0; id < 100; ++id) {
            rig.actors[id].priority = id < 10 ? 4 : 1;
        }
        Random random(2);
        std::map<std::uint64_t, int> updates;
        std::deque<SentPart> inFlight;
        std::size_t bytes = 0;
        for (int tick = 0; tick < 200; ++tick) {
            scatter(rig, random);
            const SentPart part = inFlight.emplace_back(rig.send()[0]);
            QVERIFY(part.bytes.size() <= 150);
            QCOMPARE(part.leftOut[0].coverage, Coverage::Budget);
            bytes += part.bytes.size();
            rig.receive(part);
            QVERIFY(rig.decoder.departures().empty());
            for (const ViewEntity& entity : rig.decoder.entities()) {
                updates[entity.id.value] += entity.updated ? 1 : 0;
                QVERIFY(rig.tick - entity.sampled < 15);
            }
            if (inFlight.size() == 4) {
                rig.encoder.acknowledge(inFlight.front().tick, 0);
                inFlight.pop_front();
            }
        }
        QCOMPARE(updates.size(), 100U);
        QVERIFY(updates[0] > 2 * updates[99]);
        QVERIFY(bytes > 200 * 150 * 8 / 10);
    }

    void removalsGoWhateverTheBudget() {
        CodecRig rig(boatGame());
        rig.actors = {{1, boatAt(1, 1)}, {2, boatAt(2, 2)}};
        rig.exchange();
        rig.actors.clear();
        rig.options.budgetBytes = 0;
        rig.exchange();
        QCOMPARE(rig.decoder.departures().size(), 2U);
    }

    void evenTheLeastBudgetAndPriorityMakeProgress() {
        CodecRig rig(boatGame());
        rig.options.budgetBytes = 0;
        for (std::uint64_t id = 0; id < 20; ++id) {
            rig.actors[id] = boatAt(static_cast<double>(id), 0);
            rig.actors[id].priority = id % 2 == 0 ? 0 : std::nanf("");
        }
        for (int tick = 0; tick < 20; ++tick) {
            rig.exchange();
        }
        QCOMPARE(rig.decoder.entities().size(), 20U);
    }

    void eachTechniqueSavesBytesAndChangesNoValue() {
        const auto bytesWith = [](const CodecSettings& settings) {
            CodecRig rig(boatGame(), settings);
            std::size_t bytes = 0;
            for (int tick = 0; tick < 100; ++tick) {
                for (int id = 0; id < 10; ++id) {
                    rig.actors[id] = boatAt(tick * id * 1.1, 100 + tick * 0.7);
                }
                bytes += rig.exchange().bytes.size();
            }
            return rig.seen(3)->values[kX].asReal() == 326.75 ? bytes : 0;
        };
        const std::size_t usual = bytesWith({});
        QVERIFY(usual > 0);
        QVERIFY(bytesWith({.deltas = false}) > 2 * usual);
        QVERIFY(bytesWith({.quantising = false}) > 2 * usual);
        QVERIFY(bytesWith({.entropyCoding = false}) > 2 * usual);
    }
};

SYNCSCOPE_SUITE(PacingTest)
#include "pacing_test.moc"
