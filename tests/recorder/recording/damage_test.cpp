#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>

#include <QRandomGenerator>
#include <QTest>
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

/// The id of the server's states in a pack of a file with one side.
QString statesOfPack(int pack) {
    return QString::number(32 * 4096 * pack + 9);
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
    // A hundred slices of ten ticks, in the packs 30, 60, 90 and 100.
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

    void aCutWithinTheLastPageIsRefused() {
        const auto file = folder_ / "nicked.syncdb";
        recordSide(file, kiteServer(), [](Tap& tap) { playKites(&tap, nullptr, 0, 99); });
        const std::uintmax_t size = std::filesystem::file_size(file);
        std::filesystem::resize_file(file, size + 1);
        QCOMPARE(serverTicks(Match::open(file)).size(), 100U);
        for (const std::uintmax_t cut : {1, 512, 1023}) {
            std::filesystem::resize_file(file, size - cut);
            VERIFY_ERROR("truncated or damaged", Match::open(file));
        }
    }

    void aDamagedChunkCostsOnlyItself() {
        const auto file =
            changedBy("UPDATE chunks SET data = substr(data, 1, length(data) - 1) || 'x' "
                      "WHERE id = " +
                      statesOfPack(60));
        VERIFY_ERROR("server_state records of side 0 in pack 60 are damaged",
                     serverTicks(Match::open(file)));
        const Match match = Match::open(file, {.onDamage = OnDamage::Skip});
        QCOMPARE(serverTicks(match).size(), 700U);
        QCOMPARE(match.problems().size(), 1U);
        QVERIFY(!match.complete());
        QVERIFY(!match.recorded({0}, RecordKind::ServerState, {into(32s), into(32500ms)}));
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(32s), into(32500ms)}));
        QCOMPARE(readEverything(file, OnDamage::Skip), 4702U);
    }

    void missingSlicesAreNeverTakenForQuiet() {
        const auto file = changedBy("DELETE FROM slices WHERE id IN (60, 100);"
                                    "DELETE FROM chunks WHERE id / 32 / 4096 IN (60, 100)");
        VERIFY_ERROR("lacks slices 31 to 60", Match::open(file));
        const Match match = Match::open(file, {.onDamage = OnDamage::Skip});
        QVERIFY(!match.complete());
        QVERIFY(!match.recorded({0}, RecordKind::Packet, {into(29s), into(31s)}));
        QVERIFY(match.recorded({0}, RecordKind::Packet, {into(60s), into(61s)}));
    }

    void slicesAreMadeAgainFromTheirChunks() {
        for (const char* loss : {"DELETE FROM slices", "DELETE FROM slices WHERE id IN (30, 90)",
                                 "UPDATE slices SET list = x'00' WHERE id IN (60, 100)"}) {
            const auto file = changedBy(loss);
            QCOMPARE(readEverything(file, OnDamage::Skip), 5002U);
            QVERIFY(!Match::open(file, {.onDamage = OnDamage::Skip}).complete());
        }
    }

    void slicesOfFormat1AreMadeAgainToo() {
        const auto kept = sourceFile("tests/release/0.1.0/recordings/match.syncdb");
        const auto file = folder_.write("old.syncdb", readFile(kept));
        QCOMPARE(shell(file, "DELETE FROM slices WHERE id != 2"), "");
        QCOMPARE(readEverything(file, OnDamage::Skip), readEverything(kept, OnDamage::Refuse));
    }

    // So many packs that SQLite has moved the top of their tree.
    void aFileCutAnywhereKeepsThePacksBeforeTheCut() {
        Recorder recorder(folder_ / "cut.syncdb", {.queue = {.waitWhenFull = true}});
        Tap& server = recorder.addSide(kiteServer());
        QRandomGenerator random(1);
        const std::array rows{EntityRow{.id = {1}}};
        for (std::int64_t tick = 0; tick < 36'000; ++tick) {
            const std::array<Value, 4> values{Value::real(random.generateDouble())};
            server.record(ServerState{at(tick * 100ms), {tick}, rows, values});
            if (tick == 250) {
                QTRY_VERIFY(shell(folder_ / "cut.syncdb", "SELECT count(*) FROM slices").toInt() >
                            20);
            }
        }
        recorder.finish();
        const std::string whole = readFile(folder_ / "cut.syncdb");
        for (const std::size_t percent : {25, 40, 50, 70, 90, 99}) {
            const auto file =
                folder_.write("cut.syncdb", whole.substr(0, whole.size() * percent / 100));
            const auto ticks = serverTicks(Match::open(file, {.onDamage = OnDamage::Skip}));
            // The empty tables take the file's first tenth.
            QVERIFY2(ticks.size() >= 360 * (percent - 12) && ticks.front() == 0,
                     qPrintable(QString("%1 at %2").arg(ticks.size()).arg(percent)));
        }
    }

    void refusesAChunkThatWouldFillTheMemory() {
        const QString bomb = zstdOf(QByteArray(100'000'000, 0)).toHex();
        const auto file =
            changedBy("UPDATE chunks SET data = x'" + bomb + "' WHERE id = " + statesOfPack(30));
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
    void changedContentsAreReadOrRefused() {
        const QByteArray frame = QByteArray::fromHex(
            shell(folder_ / "a.syncdb",
                  "SELECT hex(data) FROM chunks WHERE id = " + statesOfPack(100))
                .toLatin1());
        QByteArray content(
            static_cast<qsizetype>(ZSTD_getFrameContentSize(frame.data(), frame.size())), 0);
        ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size());
        QRandomGenerator random(1);
        int refused = 0;
        for (int trial = 0; trial < 40; ++trial) {
            QByteArray changed = content;
            changed[random.bounded(static_cast<int>(changed.size()))] =
                static_cast<char>(random.bounded(256));
            const Match match =
                Match::open(changedBy(QString("UPDATE chunks SET data = x'%1' WHERE id = %2")
                                          .arg(zstdOf(changed).toHex(), statesOfPack(100))),
                            {.onDamage = OnDamage::Skip});
            for (const ServerState& state : match.select<ServerState>({0}, kAllTime)) {
                QVERIFY(match.rows().fits(state.rows, state.values));
            }
            refused += match.problems().empty() ? 0 : 1;
        }
        QVERIFY(refused > 4);
    }
};

SYNCSCOPE_SUITE(DamageTest)
#include "damage_test.moc"
