#include "support/suite.hpp"

#include "bench/allocations.hpp"
#include "netcore/rig/codec_rig.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::test;

class AllocationTest : public QObject {
    Q_OBJECT
private slots:
    void theSteadyStateAllocatesNothing() {
        constexpr std::uint32_t kBoats = 40;
        CodecRig rig(boatGame(1));
        std::vector<EntityRow> rows(kBoats);
        std::vector<Value> values(kBoats * 8);
        std::vector<Visible> visible;
        for (std::uint32_t boat = 0; boat < kBoats; ++boat) {
            visible.push_back({.entity = boat, .pace = static_cast<Pace>(boat % 3)});
        }
        std::uint64_t whenWarm = 0;
        for (std::uint32_t tick = 0; tick < 1000; ++tick) {
            whenWarm = tick == 200 ? bench::allocationsOnThisThread() : whenWarm;
            // Every tenth tick, one boat goes and another comes.
            for (std::uint32_t boat = 0; boat < kBoats; ++boat) {
                rows[boat].id = {tick / 10 + boat};
                values[boat * 8 + kX] = Value::real(tick * boat * 0.1);
            }
            rig.world.publish({tick}, rows, values);
            const EncodedPart& part = rig.encoder.encode(rig.world, visible, rig.options)[0];
            QCOMPARE(rig.decoder.decode({tick}, part.bytes).outcome, DecodeOutcome::Applied);
            QVERIFY(rig.decoder.batch().rows.size() >= kBoats);
            if (tick % 7 != 0) {
                rig.encoder.acknowledge(Tick{tick} - 2, 0);
            }
        }
        QVERIFY(whenWarm > 0);
        QVERIFY(whenWarm > 0);
        QCOMPARE(bench::allocationsOnThisThread(), whenWarm);
    }
};

SYNCSCOPE_SUITE(AllocationTest)
#include "allocation_test.moc"
