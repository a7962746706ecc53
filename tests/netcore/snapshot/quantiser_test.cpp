#include "support/suite.hpp"

#include <syncscope/netcore/snapshot/quantiser.hpp>

#include <numbers>

using namespace syncscope;
using namespace syncscope::netcore;

namespace {

double snapped(const Field& field, double number) {
    return Quantiser(field).snap(Value::real(number)).asReal();
}

} // namespace

class QuantiserTest : public QObject {
    Q_OBJECT
private slots:
    void roundsToTheNearestStep() {
        const Field field{.min = -1, .max = 1, .step = 0.1};
        QVERIFY(snapped(field, 0.26) == 0.3);
        QVERIFY(snapped(field, -0.74) == -0.7);
        QCOMPARE(Quantiser(field).bits(), 5);
    }

    void keepsZeroExactWhateverTheRange() {
        const Quantiser quantiser({.min = -1, .max = 1, .step = 0.3});
        QCOMPARE(quantiser.snap(Value::real(-0.01)).bits, 0U);
    }

    void clampsWhatIsOutOfRange() {
        const Field field{.min = -2, .max = 16381.75, .step = 0.25};
        QCOMPARE(Quantiser(field).bits(), 16);
        QCOMPARE(snapped(field, HUGE_VAL), 16381.75);
        QCOMPARE(snapped(field, -1e300), -2.0);
        QCOMPARE(snapped(field, std::nan("")), 0.0);
        const Quantiser level({.type = FieldType::Integer, .min = 1, .max = 18});
        QCOMPARE(level.encode(Value::integer(INT64_MIN)), 1);
        QCOMPARE(level.encode(Value::integer(19)), 18);
    }

    void wrapsAnAngleIntoItsTurn() {
        const Field degrees{.type = FieldType::Angle, .min = -180, .max = 180, .step = 360.0 / 256};
        QCOMPARE(Quantiser(degrees).bits(), 8);
        QCOMPARE(snapped(degrees, 179.9), -180.0);
        QCOMPARE(snapped(degrees, 270), -90.0);
        QCOMPARE(snapped(degrees, -675), 45.0);
        const double turn = 2 * std::numbers::pi;
        QCOMPARE(snapped({.type = FieldType::Angle, .max = turn, .step = 1.5}, -1.6), turn * 3 / 4);
    }

    void keepsEveryBitOfWhatHasNoStep() {
        for (const FieldType type : {FieldType::Real, FieldType::Integer, FieldType::Entity}) {
            for (const std::uint64_t bits : {0UL, 1UL << 63U, UINT64_MAX, 0x7FF8000000000001UL}) {
                QCOMPARE(Quantiser({.type = type}).snap({bits}).bits, bits);
            }
        }
    }

    void snappingTwiceChangesNothing() {
        for (const double step : {1e-9, 0.01, 0.3, 1.0 / 3, 7.0, 1e12}) {
            const Field field{.step = step};
            for (double number = 1e-10; number < 1e30; number *= 1.37) {
                const double once = snapped(field, number);
                QVERIFY(snapped(field, once) == once);
            }
        }
    }
};

SYNCSCOPE_SUITE(QuantiserTest)
#include "quantiser_test.moc"
