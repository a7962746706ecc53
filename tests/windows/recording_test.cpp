// What the DLL promises a game.

#include "support/suite.hpp"
#include "windows/wine.hpp"

#include <QDir>
#include <csignal>
#include <sys/stat.h>

using namespace syncscope::test;
namespace fs = std::filesystem;

namespace {

/// The number of ticks in a file, if they are 1, 2, 3 and so on with the ship where it should be.
int ticksIn(const Scratch& folder, const QString& program, const QString& file) {
    return answerOf(folder, program, file,
                    "SELECT count(*) FROM server_state HAVING max(tick) = count(*) AND "
                    "max(abs(x - tick / 10.0)) < 0.01")
        .toInt();
}

bool isWhole(const Scratch& folder, const QString& file) {
    return runIn(folder, "syncscope", {"info", file}).exitCode == 0;
}

/// Records live.syncdb in real time, until a file "stop" appears.
struct LiveGame {
    Scratch folder;
    ProgramIn game{folder, "game.exe", {}, "open live.syncdb\nplay-until stop\nfinish\n"};

    /// As a reader on Windows sees them.
    bool recordsMoreThan(int ticks) {
        return game.says("did open") && eventually([&] {
                   return game.wait(std::chrono::milliseconds(1)) ||
                          ticksIn(folder, "syncscope.exe", "live.syncdb") > ticks;
               }) &&
               game.outcome().err.isEmpty();
    }

    Outcome stop() {
        folder.write("stop", "");
        return game.end();
    }
};

} // namespace

class WindowsRecordingTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { SKIP_WITHOUT_WINDOWS_BUILD() }

    void anyPathWorks_data() {
        QTest::addColumn<QString>("start");
        QTest::newRow("relative") << "";
        QTest::newRow("drive letter") << "DRIVE\\";
        QTest::newRow("forward slashes") << "SLASHES/";
        QTest::newRow("verbatim") << "\\\\?\\DRIVE\\";
        QTest::newRow("network share") << "\\\\files\\SHARE\\";
    }

    void anyPathWorks() {
        QFETCH(QString, start);
        const Scratch folder;
        const fs::path shares =
            qEnvironmentVariable("WINEPREFIX").toStdString() + std::string("/dosdevices/unc/files");
        fs::create_directories(shares);
        fs::create_directory_symlink(folder.path(), shares / folder.path().filename());
        start.replace("DRIVE", withDriveLetter(folder.path()))
            .replace("SLASHES", withDriveLetter(folder.path()).replace('\\', '/'))
            .replace("SHARE", folder.path().filename().c_str());
        fs::create_directory(folder / "Мои игры");
        const QString path = start + "Мои игры\\試合 #1 50% 🎮.syncdb";

        const Outcome played = playIn(folder, "open " + path + "\nplay 120\nfinish\n");
        const int ticksOnWindows = ticksIn(folder, "syncscope.exe", path);
        fs::remove(shares / folder.path().filename());
        QCOMPARE(played.err, "");
        QCOMPARE(filesIn(folder / "Мои игры"), {"試合 #1 50% 🎮.syncdb"});
        QCOMPARE(ticksIn(folder, "syncscope", "Мои игры"), 120);
        QCOMPARE(ticksOnWindows, 120);
    }

    void aMissingFolderAndATakenNameAreTold() {
        const Scratch folder;
        QVERIFY(playIn(folder, "open нет\\a.syncdb\n")
                    .err.contains("нет\\a.syncdb: cannot create it: its folder does not exist"));
        const auto taken = folder.write("a.syncdb", "precious");
        QVERIFY(playIn(folder, "open A.syncdb\n").err.contains("exists already"));
        QCOMPARE(readFile(taken), "precious");
        QCOMPARE(playIn(folder, "overwrite a.syncdb\nplay 7\n").exitCode, 0);
        QCOMPARE(ticksIn(folder, "syncscope", "a.syncdb"), 7);
    }

    void aReaderFollowsALiveFileWhichThenEndsAsOneFile() {
        LiveGame live;
        QVERIFY(live.recordsMoreThan(0));
        QVERIFY(live.recordsMoreThan(ticksIn(live.folder, "syncscope.exe", "live.syncdb")));
        QCOMPARE(live.stop().exitCode, 0);
        QCOMPARE(filesIn(live.folder.path()), (QStringList{"live.syncdb", "stop"}));
        QVERIFY(isWhole(live.folder, "live.syncdb"));
    }

    void aCrashLosesNothingThatWasWritten() {
        LiveGame live;
        QVERIFY(live.recordsMoreThan(60));
        live.game.signal(SIGKILL);
        live.game.end();
        const int ticks = ticksIn(live.folder, "syncscope.exe", "live.syncdb");
        QVERIFY(ticks > 60);
        QCOMPARE(ticksIn(live.folder, "syncscope", "live.syncdb"), ticks);
        QCOMPARE(runIn(live.folder, "syncscope.exe", {"info", "live.syncdb"}).exitCode, 3);
        runIn(live.folder, "syncscope.exe", {"recover", "live.syncdb", "-o", "recovered.syncdb"});
        QCOMPARE(ticksIn(live.folder, "syncscope", "recovered.syncdb"), ticks);
    }

    void nobodyRenamesDeletesOrOverwritesALiveFile() {
        LiveGame live;
        QVERIFY(live.recordsMoreThan(0));
        live.folder.write("meddle.bat", "ren live.syncdb moved.syncdb\r\ndel live.syncdb*\r\n"
                                        "echo meddled\r\n");
        QVERIFY(runIn(live.folder, "cmd.exe", {"/c", "meddle.bat"}).out.contains("meddled"));
        QVERIFY(playIn(live.folder, "overwrite live.syncdb\n").err.contains("a running recorder"));
        QCOMPARE(live.stop().exitCode, 0);
        QVERIFY(isWhole(live.folder, "live.syncdb"));
        QVERIFY(ticksIn(live.folder, "syncscope", "live.syncdb") > 0);
    }

    void aFileThatAShellKeepsOpenIsWholeWithoutItsLog() {
        LiveGame live;
        QVERIFY(live.recordsMoreThan(0));
        QCOMPARE(mkfifo((live.folder / "never").c_str(), 0600), 0);
        ProgramIn shell(
            live.folder, "sqlite3",
            {"live.syncdb", "SELECT count(*) FROM slices", ".shell echo holding", ".read never"});
        QVERIFY(shell.says("holding"));
        QCOMPARE(live.stop().exitCode, 0);
        QVERIFY(fs::exists(live.folder / "live.syncdb-wal"));
        fs::copy_file(live.folder / "live.syncdb", live.folder / "copy.syncdb");
        QVERIFY(isWhole(live.folder, "copy.syncdb"));
    }

    void aFlightRecordersClipHoldsTheLastThirtySeconds() {
        const Scratch folder;
        QCOMPARE(playIn(folder, "folder клипы\\новые\nflight 試合:1\nplay 3000\nclip\n").err, "");
        QCOMPARE(filesIn(folder / "клипы/новые"), {"試合_1-server-clip.syncdb"});
        // Clips are cut at whole slices of a second.
        QCOMPARE(answerOf(folder, "syncscope", "клипы/новые",
                          "SELECT max(tick) = 3000 AND min(tick) BETWEEN 1400 AND 1500 "
                          "FROM server_state"),
                 "1");
    }

    void theQuotaDeletesTheOldestRecording() {
        const Scratch folder;
        fs::create_directory(folder / "матчи");
        // The game's quota is 10 MB, and a new recording claims over 1 MB.
        const auto now = fs::file_time_type::clock::now();
        fs::last_write_time(folder.write("матчи/older.syncdb", std::string(5'000'000, 'x')),
                            now - std::chrono::hours(2));
        fs::last_write_time(folder.write("матчи/newer.syncdb", std::string(4'500'000, 'x')),
                            now - std::chrono::hours(1));
        QCOMPARE(playIn(folder, "folder матчи\nrecord ships\nplay 200\nfinish\n").err, "");
        QCOMPARE(filesIn(folder / "матчи"), (QStringList{"newer.syncdb", "ships-server.syncdb"}));
        QCOMPARE(ticksIn(folder, "syncscope", "матчи/ships-server.syncdb"), 200);
    }
};

SYNCSCOPE_SUITE(WindowsRecordingTest)
#include "recording_test.moc"
