#include "race.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <fmt/format.h>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

/// Two clips of one client, which gets ten packets a second. They hold the packets 10 to 39 and 25
/// to 59, which are 50 in all.
class OverlappingClipsTest : public QObject {
    Q_OBJECT

    static constexpr std::array kClips{Range<int>{10, 39}, Range<int>{25, 59}};
    static constexpr const char* kCounting =
        "SELECT count(*), min(sequence), max(sequence) FROM packets";

    Scratch scratch_;

    QString logOf(Range<int> packets) {
        std::string text = fmt::format(
            R"({{"record":"match","match_id":"m","role":"client","client":1,"side_uid":"77",)"
            R"("supplies":["packet"],"origin_us":0,"whole_from_us":{},"description":{{"tick_rate":10}}}})"
            "\n",
            packets.first * 100'000);
        for (int packet = packets.first; packet <= packets.last; ++packet) {
            text += fmt::format(R"({{"record":"packet","time_us":{0}00000,"direction":"down",)"
                                R"("bytes":50,"sequence":{0},"order":{0}}})"
                                "\n",
                                packet);
        }
        return QString::fromStdString(
            scratch_.write(fmt::format("from{}.jsonl", packets.first), text).string());
    }

    [[nodiscard]] QString named(const char* file) const {
        return QString::fromStdString((scratch_ / file).string());
    }

private slots:
    void importedTogetherTheyAreStoredOnce() {
        const Outcome imported = run(
            "syncscope", {"import", logOf(kClips[0]), logOf(kClips[1]), "-o", named("i.syncdb")});
        QVERIFY2(imported.exitCode == 0 && imported.err.contains("wrote 50 records of 1 side"),
                 qPrintable(imported.err));
        QCOMPARE(run("sqlite3", {named("i.syncdb"), kCounting}).out, "50|10|59\n");
    }

    void namedTogetherTheyCountOnce() {
        const QStringList logs{logOf(kClips[0]), logOf(kClips[1])};
        QCOMPARE(run("syncscope", QStringList{"query", "--format", "csv"} << logs << kCounting)
                     .out.section('\n', 1)
                     .trimmed(),
                 "50,10,59");
        QVERIFY(run("syncscope", QStringList{"merge", "-o", named("m.syncdb")} << logs)
                    .err.contains("merged 2 files"));
    }

    void inOneFileTheyCountOnce() {
        RecordingWriter writer(scratch_ / "w.syncdb");
        for (const Range<int> packets : kClips) {
            const auto timeOf = [](int packet) { return Time(Micros(packet * 100'000)); };
            const std::size_t piece =
                writer.addPiece({.info = {.matchId = "m",
                                          .role = SideRole::Client,
                                          .client = {1},
                                          .description = {.tickRate = 10},
                                          .supplies = RecordSet::of({RecordKind::Packet})},
                                 .sideUid = 77,
                                 .origin = Time(),
                                 .wholeFrom = timeOf(packets.first)});
            for (int number = packets.first; number <= packets.last; ++number) {
                Packet packet{.time = timeOf(number), .client = {1}, .bytes = 50};
                packet.sequence = PacketSeq{number};
                packet.order = static_cast<std::uint64_t>(number);
                writer.append(piece, packet);
            }
        }
        writer.finish();
        QCOMPARE(rowsOf(scratch_ / "w.syncdb", kCounting), QStringList("50,10,59"));
    }
};

SYNCSCOPE_SUITE(OverlappingClipsTest)
#include "overlapping_clips_test.moc"
