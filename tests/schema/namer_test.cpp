#include "support/suite.hpp"

#include <syncscope/schema/namer.hpp>
#include <syncscope/schema/record_log.hpp>

using namespace syncscope;

class NamerTest : public QObject {
    Q_OBJECT
private slots:
    // Worked out in Python from the definition in docs/format.md. The upper halves of the first two
    // are those of FNV-1a's published vectors.
    void everySideHashesANameAlike_data() {
        QTest::addColumn<quint64>("entity");
        QTest::addColumn<quint64>("client");
        QTest::newRow("a") << 0xaf63dc4c296230c0ULL << 0xa96230c0ULL;
        QTest::newRow("foobar") << 0x8594417172ad2699ULL << 0xf2ad2699ULL;
        QTest::newRow("-3") << 0x87d00d07b347d996ULL << 0xb347d996ULL;
        QTest::newRow("007") << 0xce7eef18531e1d36ULL << 0xd31e1d36ULL;
        QTest::newRow("17") << 17ULL << 17ULL;
        QTest::newRow("0") << 0ULL << 0ULL;
        QTest::newRow("76561198000000042") << 76561198000000042ULL << 0xeb630ffaULL;
        QTest::newRow("4294967295") << 4294967295ULL << 0xa9964c09ULL;
    }

    void everySideHashesANameAlike() {
        QFETCH(quint64, entity);
        QFETCH(quint64, client);
        QCOMPARE(keyOfName(NameSubject::Entity, QTest::currentDataTag()), entity);
        QCOMPARE(keyOfName(NameSubject::Client, QTest::currentDataTag()), client);
    }

    void aNameIsRecordedOnceForEachSubjectAndANumberNever() {
        MemoryTap tap;
        Namer namer(tap);
        for (int tick = 0; tick < 3; ++tick) {
            QCOMPARE(namer.entity({}, "a").value, 0xaf63dc4c296230c0U);
            QCOMPARE(namer.client({}, "a").value, 0xa96230c0U);
            QCOMPARE(namer.text({}, "a").bits, 0xaf63dc4c296230c0U);
            QCOMPARE(namer.entity({}, "17").value, 17U);
            QCOMPARE(namer.text({}, "").bits, 0U);
        }
        const std::vector<NameEntry> entries = tap.all<NameEntry>();
        QCOMPARE(entries.size(), 3U);
        QVERIFY(entries[1].subject == NameSubject::Client && entries[1].text == "a");
        QCOMPARE(entries[1].key, 0xa96230c0U);
    }

    void eachOfMoreNamesThanItRemembersIsRecorded() {
        MemoryTap tap;
        Namer namer(tap);
        for (int number = 0; number < 20'000; ++number) {
            namer.entity({}, "shot-" + std::to_string(number));
        }
        QCOMPARE(tap.all<NameEntry>().size(), 20'000U);
    }
};

SYNCSCOPE_SUITE(NamerTest)
#include "namer_test.moc"
