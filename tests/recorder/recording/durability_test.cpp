#include "faults.hpp"
#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/patience.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QRandomGenerator>
#include <csignal>
#include <numeric>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// Starts a process that records at 500 times real time, until it is killed or the test ends.
pid_t startRecordingProcess(const std::filesystem::path& file) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        recordSide(file, kiteServer(), [](Tap& tap) {
            for (std::int64_t tick = 0;; tick += 10) {
                playKites(&tap, nullptr, tick, tick + 9);
                std::this_thread::sleep_for(2ms);
            }
        });
        _exit(1);
    }
    return child;
}

} // namespace

class DurabilityTest : public QObject {
    Q_OBJECT
private slots:
    void aKilledWriterLeavesAllThatItCommitted() {
        QRandomGenerator random(1);
        for (int trial = 0; trial < 8; ++trial) {
            const Scratch folder;
            const auto file = folder / "a.syncdb";
            const pid_t child = startRecordingProcess(file);
            std::size_t seen = 0;
            const bool started =
                QTest::qWaitFor([&] { return (seen = slicesSoFar(file)) > 0; }, kPatienceMs);
            std::this_thread::sleep_for(Micros(random.bounded(150'000)));
            kill(child, SIGKILL);
            waitpid(child, nullptr, 0);
            QVERIFY(started);

            const Match match = Match::open(file);
            QVERIFY(!match.complete());
            QVERIFY(match.sides().at(0).slices.size() >= seen);
            QVERIFY(countsFromZero(serverTicks(match)));

            // Without its log it is short or refused, but never whole and never wrong.
            std::filesystem::copy_file(file, folder / "copy.syncdb");
            bool sound = true;
            errorOf([&] {
                const Match copy = Match::open(folder / "copy.syncdb");
                sound = !copy.complete() && countsFromZero(serverTicks(copy));
            });
            QVERIFY(sound);
            QVERIFY(!std::filesystem::exists(folder / "copy.syncdb-wal"));
        }
    }

    void aFullDiskBecomesAGapAndTheGameIsTold() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb");
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 0, 19);
        QTRY_COMPARE_WITH_TIMEOUT(slicesSoFar(folder / "a.syncdb"), 2U, kPatienceMs);
        bool told = false;
        {
            const FullDisk full(0);
            playKites(&tap, nullptr, 20, 39);
            told = QTest::qWaitFor([&] { return recorder.status().droppedRecords == 100; },
                                   kPatienceMs);
        }
        QVERIFY(told);
        QVERIFY(recorder.status().problem.ends_with(
            "a.syncdb: it has reached the file size limit (ulimit -f)"));
        QCOMPARE(serverTicks(Match::open(folder / "a.syncdb")).size(), 20U);

        playKites(&tap, nullptr, 40, 49);
        QVERIFY(!recorder.finish().failing);
        const Match match = Match::open(folder / "a.syncdb");
        QVERIFY(match.complete());
        QCOMPARE(match.droppedRecords(), 100U);
        QCOMPARE(serverTicks(match).size(), 30U);
        const Gap gap = match.sides()[0].gaps.at(0);
        QVERIFY(gap.time == at(2s) && gap.until == at(3960ms));
    }

    void aDiskThatStaysFullLeavesAReadableIncompleteFile() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb");
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 0, 19);
        QTRY_COMPARE_WITH_TIMEOUT(slicesSoFar(folder / "a.syncdb"), 2U, kPatienceMs);
        bool failing = false;
        {
            const FullDisk full(0);
            playKites(&tap, nullptr, 20, 39);
            failing = recorder.finish().failing;
        }
        QVERIFY(failing);
        const Match match = Match::open(folder / "a.syncdb");
        QVERIFY(!match.complete());
        QCOMPARE(serverTicks(match).size(), 20U);
    }

    void aFullQueueDropsRecordsAndCountsEachOne() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb", {.queue = {.bytes = 4096}});
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 1, 20'000);
        const RecorderStatus status = recorder.finish();
        QVERIFY(status.droppedRecords > 0);

        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.droppedRecords(), status.droppedRecords);
        std::uint64_t kept = 0;
        for (const SliceSummary& slice : match.sides()[0].slices) {
            kept += std::accumulate(slice.counts.begin(), slice.counts.end(), 0U) -
                    slice.count(RecordKind::Gap);
        }
        QCOMPARE(kept + status.droppedRecords, 100'000U);
        const std::vector<std::int64_t> ticks = serverTicks(match);
        for (std::int64_t tick = 1; tick <= 20'000; tick += 97) {
            const MatchTime time = match.side({0}).clock.toMatch(at(tick * 100ms));
            // A gap may begin or end among a tick's records, so the kept ticks beside one are
            // unsure.
            const auto has = [&](std::int64_t each) {
                return std::ranges::binary_search(ticks, each);
            };
            if (!has(tick) || (has(tick - 1) && has(tick + 1))) {
                QCOMPARE(match.recorded({0}, RecordKind::ServerState, {time, time}), has(tick));
            }
        }
    }

    void aFaultyRecordIsDroppedAndNamed() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb");
        Tap& tap = recorder.addSide(kiteServer());
        tap.record(ServerState{.rows = std::array{EntityRow{.kind = 9}}});
        playKites(&tap, nullptr, 0, 4);
        QVERIFY(recorder.finish().problem.find("invalid server_state record") != std::string::npos);
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.droppedRecords(), 1U);
        QCOMPARE(serverTicks(match).size(), 5U);
    }

    void finishesAsOneFileWhileAnotherProgramReads() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb");
        playKites(&recorder.addSide(kiteServer()), nullptr, 0, 29);
        const Stranger reader(folder / "a.syncdb", "BEGIN; SELECT count(*) FROM packets");
        QCOMPARE(reader.result, SQLITE_OK);
        QCOMPARE(recorder.finish().problem, "");
        QCOMPARE(listing(folder.path()), QStringList{"a.syncdb"});
        QVERIFY(Match::open(folder / "a.syncdb").complete());
        QCOMPARE(shell(folder / "a.syncdb", "PRAGMA journal_mode; SELECT count(*) FROM packets"),
                 "delete;60");
    }

    void overwritesOnlyWhenTold() {
        const Scratch folder;
        const auto file = folder.write("a.syncdb", "precious");
        VERIFY_ERROR("exists already", Recorder(file));
        VERIFY_ERROR("exists already", RecordingWriter(file));
        QCOMPARE(readFile(file), "precious");
        VERIFY_ERROR("folder does not exist", Recorder(folder / "no/a.syncdb"));
        folder.write("a.syncdb-wal", "an older recording's log");
        Recorder(file, {.overwrite = true}).addSide(kiteServer());
        QVERIFY(Match::open(file).complete());
        QCOMPARE(listing(folder.path()), QStringList{"a.syncdb"});
    }

    void anUnfinishedConversionLeavesNothing() {
        const Scratch folder;
        {
            RecordingWriter writer(folder / "a.syncdb");
            writer.append(writer.addPiece({.info = kiteServer()}), Mark());
            VERIFY_ERROR("its time_us is out of range",
                         writer.append(0, Mark{.time = Time::max()}));
        }
        QCOMPARE(listing(folder.path()), QStringList());
    }
};

SYNCSCOPE_SUITE(DurabilityTest)
#include "durability_test.moc"
