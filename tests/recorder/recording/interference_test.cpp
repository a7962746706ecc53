#include "faults.hpp"
#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <fstream>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// A recording whose first two seconds are committed.
struct LiveRecording {
    Scratch folder;
    std::filesystem::path file = folder / "a.syncdb";
    std::unique_ptr<Recorder> recorder = std::make_unique<Recorder>(file);
    Tap& tap = recorder->addSide(kiteServer());
    bool started = play(0, 19, file);

    /// Returns whether a reader of `readFrom` comes to see all these ticks.
    bool play(std::int64_t first, std::int64_t last, const std::filesystem::path& readFrom) {
        playKites(&tap, nullptr, first, last);
        return QTest::qWaitFor(
            [&] {
                std::size_t slices = 0;
                errorOf([&] { slices = slicesSoFar(readFrom); });
                return slices >= static_cast<std::size_t>(last + 1) / 10;
            },
            kPatienceMs);
    }
};

bool isWhole(const std::filesystem::path& file, std::size_t ticks) {
    const Match match = Match::open(file);
    return match.complete() && match.droppedRecords() == 0 && serverTicks(match).size() == ticks;
}

bool tellsOf(const RecorderStatus& status, std::string_view cause) {
    return status.failing && status.problem.find(cause) != std::string::npos;
}

} // namespace

class InterferenceTest : public QObject {
    Q_OBJECT
private slots:
    void theChildOfAForkIsToldAndLeavesTheParentsFileAlone() {
        LiveRecording live;
        auto flight = std::make_unique<FlightRecorder>(kiteClient(1));
        auto writer = std::make_unique<RecordingWriter>(live.folder / "b.syncdb");
        writer->addPiece({.info = kiteServer()});
        QCOMPARE(endOf(startChild([&] {
                     const bool toldAtOnce = tellsOf(live.recorder->status(), "fork") &&
                                             tellsOf(flight->status(), "fork");
                     playKites(&live.tap, &flight->tap(), 20, 29);
                     flight->finish();
                     const RecorderStatus last = live.recorder->finish();
                     live.recorder.reset();
                     flight.reset();
                     writer.reset();
                     return toldAtOnce && last.failing && last.droppedRecords == 50;
                 })),
                 0);
        playKites(&live.tap, nullptr, 20, 39);
        QCOMPARE(live.recorder->finish().problem, "");
        QVERIFY(isWhole(live.file, 40));
        writer->finish();
        QVERIFY(Match::open(live.folder / "b.syncdb").complete());
    }

    void theChildOfAForkMayOpenItsOwnRecorder() {
#ifdef __SANITIZE_THREAD__
        QSKIP("ThreadSanitizer allows no new thread in the child of a fork");
#endif
        LiveRecording live;
        for (std::int64_t round = 0; round < 5; ++round) {
            const auto own = live.folder / (std::to_string(round) + ".syncdb");
            playKites(&live.tap, nullptr, 20 + round * 500, 519 + round * 500);
            QCOMPARE(endOf(startChild([&] {
                         recordSide(own, kiteServer(),
                                    [](Tap& tap) { playKites(&tap, nullptr, 0, 9); });
                         return true;
                     })),
                     0);
            QVERIFY(isWhole(own, 10));
        }
    }

    void aFileThatIsDestroyedIsReported_data() {
        QTest::addColumn<QString>("how");
        QTest::addColumn<QString>("cause");
        QTest::newRow("rm") << "rm" << "deleted";
        QTest::newRow("rm -r") << "rm -r" << "deleted";
        QTest::newRow("mv") << "mv" << "replaced";
        QTest::newRow("cp") << "cp" << "overwritten";
        QTest::newRow(">") << ">" << "truncated";
    }

    void aFileThatIsDestroyedIsReported() {
        QFETCH(QString, how);
        QFETCH(QString, cause);
        LiveRecording live;
        QVERIFY(live.started);
        const auto other = live.folder / "other.syncdb";
        recordSide(other, kiteServer(), [](Tap& tap) { playKites(&tap, nullptr, 0, 4); });
        if (how == "mv") {
            std::filesystem::rename(other, live.file);
        } else if (how == "cp") {
            std::ofstream(live.file, std::ios::binary) << readFile(other);
        } else if (how == ">") {
            std::filesystem::resize_file(live.file, 0);
        } else {
            std::filesystem::remove_all(how == "rm" ? live.file : live.folder.path());
        }
        QTRY_VERIFY_WITH_TIMEOUT(live.recorder->status().failing, kPatienceMs);
        playKites(&live.tap, nullptr, 20, 39);
        const RecorderStatus status = live.recorder->finish();
        QVERIFY2(tellsOf(status, cause.toStdString()), status.problem.c_str());
        QCOMPARE(status.droppedRecords, 100U);
        if (how == "mv" || how == "cp") {
            QCOMPARE(listing(live.folder.path()).filter("a.syncdb"), QStringList{"a.syncdb"});
            QVERIFY(isWhole(live.file, 5));
        }
    }

    void aSecondRecorderDoesNotOverwriteARunningOne() {
        LiveRecording live;
        VERIFY_ERROR("running recorder", Recorder(live.file, {.overwrite = true}));
        QCOMPARE(endOf(startChild([&] {
                     return errorOf([&] { RecordingWriter(live.file, true).finish(); })
                         .contains("running recorder");
                 })),
                 0);
        QVERIFY(!live.recorder->finish().failing);
        QVERIFY(isWhole(live.file, 20));
    }

    void goesOnWhenTheGameOpensItsOwnFileAndAnotherProgramReadsIt() {
        LiveRecording live;
        for (const char* suffix : {"", "-wal", "-shm"}) {
            QVERIFY(!readFile(live.file.string() + suffix).empty());
        }
        QCOMPARE(shell(live.file, "SELECT count(*) FROM packets"), "40");
        QVERIFY(std::filesystem::exists(live.folder / "a.syncdb-wal"));
        QVERIFY(live.play(20, 39, live.file));
        QCOMPARE(shell(live.file, "SELECT count(*) FROM packets"), "80");
        QCOMPARE(live.recorder->finish().problem, "");
        QVERIFY(isWhole(live.file, 40));
    }

    void goesOnWhenItsLogIsDeletedAndItsFileIsMoved() {
        LiveRecording live;
        std::filesystem::remove(live.folder / "a.syncdb-wal");
        QVERIFY(live.play(20, 39, live.file));
        const auto moved = live.folder / "b.syncdb";
        std::filesystem::rename(live.file, moved);
        QVERIFY(live.play(40, 59, moved));
        const RecorderStatus status = live.recorder->finish();
        QVERIFY(!status.failing && status.problem.find("b.syncdb") != std::string::npos);
        QCOMPARE(listing(live.folder.path()), QStringList{"b.syncdb"});
        QVERIFY(isWhole(moved, 60));
        QCOMPARE(shell(moved, "SELECT count(*), count(fields) FROM intents"), "60|60");
    }

    void aFileSizeLimitIsAnErrorAndNoSignal() {
        const Scratch folder;
        QCOMPARE(endOf(startChild([&] {
                     const FullDisk limit(10'000);
                     const auto convert = [&] {
                         RecordingWriter writer(folder / "b.syncdb");
                         writer.addPiece({.info = kiteServer()});
                         writer.finish();
                     };
                     return errorOf([&] {
                                (void)Recorder(folder / "a.syncdb");
                            }).contains("file size limit") &&
                            errorOf(convert).contains("file size limit");
                 })),
                 0);
        QCOMPARE(listing(folder.path()), QStringList());
    }

    void aFolderWithoutWritePermissionIsNamedAsThat() {
        const Scratch folder;
        std::filesystem::permissions(folder.path(), std::filesystem::perms(0555));
        const int end = endOf(startChild([&] {
            constexpr uid_t kNobody = 65534;
            return (geteuid() != 0 || setuid(kNobody) == 0) &&
                   errorOf([&] { (void)Recorder(folder / "a.syncdb"); }).contains("no permission");
        }));
        std::filesystem::permissions(folder.path(), std::filesystem::perms::owner_all);
        QCOMPARE(end, 0);
    }
};

SYNCSCOPE_SUITE(InterferenceTest)
#include "interference_test.moc"
