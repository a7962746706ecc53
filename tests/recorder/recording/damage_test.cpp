#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <QRandomGenerator>
#include <zstd.h>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

std::size_t readEverything(const std::filesystem::path& file, OnDamage onDamage) {
    const Match match = Match::open(file, {.onDamage = onDamage});
    std::size_t records = 0;
    for (const Side& side : match.sides()) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            records += match.read(side.id, slice).records().size();
        }
    }
    return records;
}

QByteArray zstdOf(const QByteArray& bytes) {
    QByteArray frame(static_cast<qsizetype>(ZSTD_compressBound(bytes.size())), 0);
    frame.resize(static_cast<qsizetype>(
        ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1)));
    return frame;
}

} // namespace

class DamageTest : public QObject {
    Q_OBJECT
    Scratch folder_;
    std::string sound_;

    std::filesystem::path changedBy(const QString& sql) {
        auto file = folder_.write("changed.syncdb", sound_);
        const QString complaint = shell(file, sql);
        return complaint.isEmpty() ? file : std::filesystem::path(complaint.toStdString());
    }

private slots:
    void initTestCase() {
        recordSide(folder_ / "a.syncdb", kiteServer(),
                   [](Tap& tap) { playKites(&tap, nullptr, 0, 999); });
        sound_ = readFile(folder_ / "a.syncdb");
    }

    void namesWhatAForeignFileIs() {
        VERIFY_ERROR("no such file", Match::open(folder_ / "missing.syncdb"));
        VERIFY_ERROR("is empty", Match::open(folder_.write("empty.syncdb", "")));
        VERIFY_ERROR("text.syncdb: this is not a Syncscope recording",
                     Match::open(folder_.write("text.syncdb", "tick,entity,x,y")));
        VERIFY_ERROR("SQLite database, but not",
                     Match::open(changedBy("PRAGMA application_id = 7")));
        VERIFY_ERROR("format 3, and this version reads up to 2",
                     Match::open(changedBy("PRAGMA user_version = 3")));
        VERIFY_ERROR("regular file", Match::open("/dev/null"));
    }

    void aTruncatedFileIsRefusedOrSalvaged() {
        const auto file = folder_ / "short.syncdb";
        recordSide(file, kiteServer(), [](Tap& tap) { playKites(&tap, nullptr, 0, 9999); });
        std::filesystem::resize_file(file, std::filesystem::file_size(file) * 3 / 4);
        VERIFY_ERROR("truncated or damaged", Match::open(file));
        const Match match = Match::open(file, {.onDamage = OnDamage::Skip});
        const std::size_t ticks = serverTicks(match).size();
        QVERIFY2(ticks > 5000 && ticks < 10'000, qPrintable(QString::number(ticks)));
        QVERIFY(!match.complete());
    }

    void aDamagedChunkCostsOnlyItself() {
        // Chunk 9 of slice 3 is the server's states of ticks 20 to 29.
        const auto file =
            changedBy("UPDATE chunks SET data = substr(data, 1, length(data) - 1) || 'x' "
                      "WHERE id = 3 * 32 + 9");
        VERIFY_ERROR("server_state records of slice 3 are damaged", serverTicks(Match::open(file)));
        const Match match = Match::open(file, {.onDamage = OnDamage::Skip});
        QCOMPARE(serverTicks(match).size(), 990U);
        QCOMPARE(match.problems().size(), 1U);
        QVERIFY(!match.complete());
        QVERIFY(!match.recorded({0}, RecordKind::ServerState, {into(2s), into(2500ms)}));
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(2s), into(2500ms)}));
        QCOMPARE(readEverything(file, OnDamage::Skip), 4992U);
    }

    void missingSlicesAreNeverTakenForQuiet() {
        const auto file = changedBy("DELETE FROM slices WHERE id IN (3, 100);"
                                    "DELETE FROM chunks WHERE id / 32 IN (3, 100)");
        VERIFY_ERROR("lacks slices 3 to 3", Match::open(file));
        const Match match = Match::open(file, {.onDamage = OnDamage::Skip});
        QVERIFY(!match.complete());
        QVERIFY(!match.recorded({0}, RecordKind::Packet, {into(1s), into(4s)}));
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(3s), into(4s)}));
    }

    void slicesAreMadeAgainFromTheirChunks() {
        for (const char* lost : {"id > 0", "id IN (1, 40, 41)"}) {
            const auto file = changedBy(QString("DELETE FROM slices WHERE ") + lost);
            QCOMPARE(readEverything(file, OnDamage::Skip), 5002U);
            QVERIFY(!Match::open(file, {.onDamage = OnDamage::Skip}).complete());
        }
    }

    // SQLite moves the list of slices to the file's end as the list outgrows its first page.
    void aFileCutAnywhereKeepsWholeSlicesFromItsStart() {
        recordSide(folder_ / "cut.syncdb", kiteServer(),
                   [](Tap& tap) { playKites(&tap, nullptr, 0, 3999); });
        const std::string whole = readFile(folder_ / "cut.syncdb");
        std::size_t before = 0;
        for (const std::size_t percent : {75, 83, 91, 99}) {
            const auto file =
                folder_.write("cut.syncdb", whole.substr(0, whole.size() * percent / 100));
            const std::size_t records = readEverything(file, OnDamage::Skip);
            QVERIFY2(records >= std::max<std::size_t>(before, 2000),
                     qPrintable(QString::number(records)));
            before = records;
        }
    }

    void refusesAChunkThatWouldFillTheMemory() {
        const QString bomb = zstdOf(QByteArray(100'000'000, 0)).toHex();
        const auto file = changedBy("UPDATE chunks SET data = x'" + bomb + "' WHERE id = 32 + 9");
        VERIFY_ERROR("holds 100000000 bytes; the limit is", serverTicks(Match::open(file)));
    }

    void runsNoViewOfTheFilesOwn() {
        const auto file = changedBy(
            "ALTER TABLE slices RENAME TO moved; CREATE VIEW slices AS SELECT * FROM moved");
        VERIFY_ERROR("prohibited", Match::open(file));
    }

    void changedBytesNeverGiveWrongRecords() {
        QRandomGenerator random(1);
        for (int trial = 0; trial < 40; ++trial) {
            std::string bytes = sound_;
            for (int change = 0; change < 3; ++change) {
                bytes[random.bounded(static_cast<int>(bytes.size()))] ^=
                    static_cast<char>(1 + random.bounded(255));
            }
            const auto file = folder_.write("noisy.syncdb", bytes);
            std::size_t records = 0;
            const QString error =
                errorOf([&] { records = readEverything(file, OnDamage::Refuse); });
            QVERIFY2(error.contains("noisy.syncdb") || records == 5002, qPrintable(error));
            errorOf([&] { records = readEverything(file, OnDamage::Skip); });
            QVERIFY(records <= 5002);
        }
    }

    // Behind the checksum, as someone who means harm could change them.
    void changedMessagesAreReadOrRefused() {
        const QByteArray frame = QByteArray::fromHex(
            shell(folder_ / "a.syncdb", "SELECT hex(data) FROM chunks WHERE id = 32 + 9")
                .toLatin1());
        QByteArray message(
            static_cast<qsizetype>(ZSTD_getFrameContentSize(frame.data(), frame.size())), 0);
        ZSTD_decompress(message.data(), message.size(), frame.data(), frame.size());
        QRandomGenerator random(1);
        QString sql;
        for (int slice = 1; slice <= 100; ++slice) {
            QByteArray changed = message;
            changed[random.bounded(static_cast<int>(changed.size()))] =
                static_cast<char>(random.bounded(256));
            sql += QString("UPDATE chunks SET data = x'%1' WHERE id = %2 * 32 + 9;")
                       .arg(zstdOf(changed).toHex())
                       .arg(slice);
        }
        const Match match = Match::open(changedBy(sql), {.onDamage = OnDamage::Skip});
        for (const ServerState& state : match.select<ServerState>({0}, kAllTime)) {
            QVERIFY(match.rows().fits(state.rows, state.values));
        }
        QVERIFY(match.problems().size() > 10);
    }
};

SYNCSCOPE_SUITE(DamageTest)
#include "damage_test.moc"
