#include "support/suite.hpp"
#include "wire/row_type.hpp"

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/schema/internal/shortened.hpp>

using namespace syncscope;
using namespace syncscope::netcore;

class BitsTest : public QObject {
    Q_OBJECT
private slots:
    void numbersOfEveryLengthComeBack() {
        Random random(1);
        for (int round = 0; round < 2000; ++round) {
            const std::uint64_t number =
                round == 0 ? UINT64_MAX : random.next() >> random.below(64);
            const int order = static_cast<int>(random.below(17));
            BitWriter writer;
            writer.flag(true);
            writer.putVarying(number, order);
            QVERIFY(writer.bits() <= 1 + kMaxVaryingBits);
            writer.signedVarying(static_cast<std::int64_t>(number), order);
            writer.put(number, 64);

            BitReader reader(writer.written(), writer.bits());
            std::int64_t signedNumber = 0;
            QCOMPARE(reader.take(1), 1U);
            QCOMPARE(reader.takeVarying(order), number);
            reader.signedVarying(signedNumber, order);
            QCOMPARE(signedNumber, static_cast<std::int64_t>(number));
            QCOMPARE(reader.take(64), number);
            QVERIFY(!reader.failed() && reader.bitsLeft() == 0);
        }
    }

    void readingPastTheEndFails() {
        const std::vector ones(40, std::byte{0xFF});
        BitReader endless(ones);
        endless.takeVarying(0);
        QVERIFY(endless.failed());
        BitReader brief(ones, 9);
        QCOMPARE(brief.take(10), 0U);
        QVERIFY(brief.failed());
    }

    void unwrapsAcrossAPowerOfTwo() {
        QCOMPARE(unwrapFrom(65'530, 3, 16), 65'539);
        QCOMPARE(unwrapFrom(65'530, 65'531, 16), 65'531);
        QCOMPARE(unwrapFrom(-10, 65'535, 16), -1);
    }

    void cutsTextBetweenCharacters() {
        QCOMPARE(syncscope::shortened("a\xC3\xA9z", 2), "a");
        QCOMPARE(syncscope::shortened("a\xC3\xA9z", 3), "a\xC3\xA9");
    }

    void anyBytesGiveARowWithinRange() {
        const RowType type(
            {"order",
             {{.name = "x", .min = 5, .max = 9, .step = 0.5},
              {.name = "n", .type = FieldType::Integer, .min = -2, .max = 2},
              {.name = "e", .type = FieldType::Enum, .enumerants = {"a", "b", "c"}}}});
        Random random(2);
        for (int round = 0; round < 500; ++round) {
            const std::uint64_t bytes = random.next();
            BitReader reader(std::as_bytes(std::span(&bytes, 1)));
            std::array<Value, 3> row;
            type.serialise(reader, row, type.blank());
            QVERIFY(row[0].asReal() >= 5 && row[0].asReal() <= 9);
            QVERIFY(std::abs(row[1].asInteger()) <= 2 && row[2].bits <= 2);
        }
    }
};

SYNCSCOPE_SUITE(BitsTest)
#include "bits_test.moc"
