#include "race.hpp"
#include "support/patience.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <csignal>
#include <sys/stat.h>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// A folder with a sound match.
struct MatchFolder : Scratch {
    explicit MatchFolder(const Race& race = {}) {
        race.write(*this / "server.syncdb", *this / "clients.syncdb");
    }

    [[nodiscard]] QString argument(std::string_view name = "") const {
        return argumentOf(*this / name);
    }

    void alter(std::string_view name, const QString& sql) const {
        QCOMPARE(run("sqlite3", {argument(name), sql}).exitCode, 0);
    }

    /// As a recorder leaves it that is killed before it has a side.
    void addFileWithoutSides(std::string_view name) const {
        Recorder(*this / name).finish();
        alter(name, "DELETE FROM end_marker");
    }
};

/// Runs `syncscope` under one of the shell's limits, such as "-n 64".
Outcome runLimited(const QString& limit, const QStringList& words) {
    return run("sh", QStringList{"-c", "ulimit " + limit + R"( && exec "$0" "$@")",
                                 programPath("syncscope")} +
                         words);
}

QStringList everythingIn(const Scratch& folder) {
    return QDir(folder.path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

} // namespace

class FoldersTest : public QObject {
    Q_OBJECT
private slots:
    void badFilesAreNamedAndTheRestIsUsed() {
        const MatchFolder folder;
        const std::string whole = readFile(folder / "clients.syncdb");
        folder.write("cut.syncdb", whole.substr(0, whole.size() / 2));
        folder.write("empty.syncdb", "");
        folder.write("._server.syncdb", std::string("\0\5\26\7", 4) + std::string(4092, ' '));
        folder.addFileWithoutSides("killed.syncdb");
        std::filesystem::create_symlink("nowhere", folder / "link.syncdb");

        const Scratch outputs;
        const QString all = folder.argument();
        for (const QStringList& words :
             {QStringList{"info", all},
              {"analyze", all},
              {"verify", all},
              {"report", all},
              {"export", all},
              {"query", all, "SELECT 1"},
              {"clip", all, "--ticks", "5..50", "-o", argumentOf(outputs / "clip.syncdb")},
              {"merge", all, "-o", argumentOf(outputs / "all.syncdb")}}) {
            const Outcome outcome = run("syncscope", words);
            QVERIFY2(outcome.exitCode == 3, qPrintable(words[0] + ": " + outcome.err));
            for (const char* name : {"cut.", "empty.", "._server.", "killed.", "link.", "macOS"}) {
                QVERIFY2(outcome.err.contains(name), qPrintable(words[0] + ": " + outcome.err));
            }
        }
        QCOMPARE(rowsOf(outputs / "all.syncdb", "SELECT count(*) FROM packets"),
                 QStringList("1600"));
        QCOMPARE(run("syncscope", {"info", folder.argument("cut.syncdb")}).exitCode, 1);
    }

    void aMergedFileAndItsClipsSayWhatWasLeftOut() {
        const MatchFolder folder;
        const Scratch outputs;
        const auto out = [&](const char* name) { return argumentOf(outputs / name); };
        folder.write("._server.syncdb", std::string("\0\5\26\7", 4) + std::string(4092, ' '));
        run("syncscope", {"merge", folder.argument(), "-o", out("whole.syncdb")});
        QCOMPARE(run("syncscope", {"info", out("whole.syncdb")}).exitCode, 0);

        std::filesystem::resize_file(folder / "clients.syncdb",
                                     file_size(folder / "clients.syncdb") / 2);
        run("syncscope", {"merge", folder.argument(), "-o", out("m.syncdb")});
        run("syncscope", {"clip", out("m.syncdb"), "--ticks", "5..50", "-o", out("c.syncdb")});
        for (const char* command : {"info", "verify", "report"}) {
            for (const char* name : {"m.syncdb", "c.syncdb"}) {
                const Outcome outcome = run("syncscope", {command, out(name)});
                QVERIFY2(outcome.exitCode == 3 && outcome.err.contains("without clients.syncdb,"),
                         qPrintable(command + outcome.err));
            }
        }
        run("syncscope", {"clip", out("m.syncdb"), "--redact", "-o", out("r.syncdb")});
        const Outcome redacted = run("syncscope", {"info", out("r.syncdb"), "--format", "json"});
        QCOMPARE(redacted.exitCode, 3);
        QVERIFY(!(redacted.out + redacted.err).contains("clients.syncdb"));
    }

    void verifyLeavesOutATruncatedFileOnlyBesideGoodOnes() {
        const MatchFolder folder;
        std::filesystem::resize_file(folder / "clients.syncdb",
                                     file_size(folder / "clients.syncdb") / 2);
        const Outcome outcome = run("syncscope", {"verify", folder.argument()});
        QCOMPARE(outcome.exitCode, 3);
        const QString text = outcome.out + outcome.err;
        QVERIFY2(text.count("truncated") == 1 && text.count("syncscope recover") == 1,
                 qPrintable(text));
        QCOMPARE(run("syncscope", {"verify", folder.argument("clients.syncdb")}).exitCode, 1);
        folder.write("server.syncdb", "");
        QCOMPARE(run("syncscope", {"verify", folder.argument()}).exitCode, 1);
    }

    void recoverCountsOnlyTheTicksThatItSaved() {
        const MatchFolder folder({.ticks = 620}); // A pack of 30 s, and one of a second.
        folder.alter("server.syncdb", "DELETE FROM chunks WHERE id / 32 / 4096 > 30");
        const QString saved = folder.argument("saved.syncdb");
        const Outcome recovered =
            run("syncscope", {"recover", folder.argument("server.syncdb"), "-o", saved});
        const QString ticks =
            rowsOf(folder / "saved.syncdb", "SELECT min(tick), max(tick) FROM server_state")
                .value(0);
        QVERIFY2(recovered.err.contains("of ticks " + QString(ticks).replace(",", " to ") + ","),
                 qPrintable(ticks + recovered.err));
        const QString told = run("syncscope", {"info", saved}).err;
        QVERIFY2(told.contains("damage") && !told.contains("recorder dropped"), qPrintable(told));
    }

    void damageInsideOneFileIsSkippedAndMergedAsAGap() {
        const MatchFolder folder({.ticks = 620}); // A pack of 30 s, and one of a second.
        // The states of the second pack.
        folder.alter("server.syncdb",
                     "UPDATE chunks SET data = substr(data, 1, 20) WHERE id = 32 * 4096 * 31 + 9");
        const Outcome counted = run("syncscope", {"query", folder.argument(), "--format", "csv",
                                                  "SELECT count(*) AS n FROM server_state"});
        QCOMPARE(counted.out, "n\n600\n");
        QCOMPARE(counted.exitCode, 3);
        const Scratch outputs;
        const Outcome merged =
            run("syncscope", {"merge", folder.argument(), "-o", argumentOf(outputs / "m.syncdb")});
        QVERIFY2(merged.exitCode == 3 && merged.err.contains("server.syncdb: the server_state"),
                 qPrintable(merged.err));
        QCOMPARE(Match::open(outputs / "m.syncdb").droppedRecords(), 20U);

        folder.alter("clients.syncdb", "DELETE FROM slices");
        const Outcome reported = run("syncscope", {"report", folder.argument()});
        QVERIFY2(reported.exitCode == 3 && reported.err.contains("clients.syncdb"),
                 qPrintable(reported.err));
    }

    void aFileThatWasStillArrivingJoinsLater() {
        const MatchFolder folder;
        const std::string whole = readFile(folder / "clients.syncdb");
        folder.write("clients.syncdb", whole.substr(0, 1000));
        const Match before = Match::open(folder.path(), {.skipBadFiles = true});
        QVERIFY(!before.complete() && !before.refreshed());
        folder.write("clients.syncdb", whole);
        const Match after = before.refreshed().value();
        QVERIFY(after.complete());
        QCOMPARE(after.sides().size(), 3U);
    }

    void verifyNamesEachIncompleteFile() {
        const MatchFolder folder;
        folder.addFileWithoutSides("killed.syncdb");
        QCOMPARE(run("syncscope", {"verify", folder.argument("killed.syncdb")}).exitCode, 3);
        folder.alter("clients.syncdb", "DELETE FROM end_marker");
        const Outcome outcome = run("syncscope", {"verify", folder.argument(), "--format", "json"});
        QCOMPARE(outcome.exitCode, 3);
        QCOMPARE(QJsonDocument::fromJson(outcome.out.toUtf8())["incomplete_files"].toArray(),
                 (QJsonArray{folder.argument("killed.syncdb"), folder.argument("clients.syncdb")}));
    }

    void verifyGoesOnPastABadFileAndABadMatch() {
        const MatchFolder folder;
        Race().write(folder / "a-second-server.syncdb", folder / "more-clients.syncdb");
        folder.write("b-empty.syncdb", "");
        Race{.declare = [](SideInfo& side) {
            side.matchId = "other";
            side.description.tickRate = 10;
        }}.write(folder / "z1.syncdb", folder / "z2.syncdb");
        const Outcome outcome = run("syncscope", {"verify", folder.argument()});
        QCOMPARE(outcome.exitCode, 1);
        for (const char* text : {"b-empty.syncdb", "two different servers", "(tick-rate)"}) {
            QVERIFY2(outcome.out.contains(text), qPrintable(outcome.out));
        }
    }

    void aMatchMayHaveMoreFilesThanAProcessMayOpen() {
        const MatchFolder folder;
        SideInfo side = Match::open(folder / "clients.syncdb").sides()[0].info;
        for (side.client.value = 3; side.client.value < 43; ++side.client.value) {
            RecordingWriter writer(folder / (std::to_string(side.client.value) + ".syncdb"));
            writer.append(writer.addPiece({.info = side}),
                          Packet{.client = side.client, .direction = Direction::Up, .bytes = 9});
            writer.finish();
        }
        const Outcome outcome =
            runLimited("-n 32", {"query", folder.argument(), "--format", "csv",
                                 "SELECT count(*) AS n FROM packets WHERE bytes = 9"});
        QCOMPARE(outcome.err + outcome.out, "n\n40\n");
    }

    void aFileSizeLimitIsNamedAndLeavesNothing() {
        const MatchFolder folder;
        const Scratch outputs;
        for (const auto& [command, name] :
             {std::pair("merge", "m.syncdb"), std::pair("export", "m.jsonl")}) {
            const Outcome outcome =
                runLimited("-f 20", {command, folder.argument(), "-o", argumentOf(outputs / name)});
            QVERIFY2(outcome.exitCode == 1 && outcome.err.contains(name), qPrintable(outcome.err));
        }
        QCOMPARE(everythingIn(outputs), QStringList());
    }

    // Each waits for a pipe, where it reports no progress.
    void anInterruptEndsACommandWhereverItIsAndLeavesNothing() {
        const MatchFolder folder;
        const Scratch outputs;
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        QFile pipe(folder / "pipe");
        QVERIFY(pipe.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
        Process exporting("syncscope",
                          {"export", folder.argument(), "-o", folder.argument("pipe")});
        QCOMPARE(pipe.read(1), "{");
        exporting.signal(SIGINT);
        QVERIFY(exporting.wait(std::chrono::milliseconds(kPatienceMs)));
        // ThreadSanitizer holds back the signal that the command raises to die of.
        const int code = exporting.outcome().exitCode;
        QVERIFY(code == -1 || (code == 128 + SIGINT && qEnvironmentVariableIsSet("TSAN_OPTIONS")));

        const QByteArray lines = run("syncscope", {"export", folder.argument()}).out.toUtf8();
        QCOMPARE(mkfifo((folder / "input").c_str(), 0600), 0);
        QFile input(folder / "input");
        QVERIFY(input.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
        Process importing("syncscope", {"import", folder.argument("input"), "-o",
                                        argumentOf(outputs / "a.syncdb")});
        QCOMPARE(input.write(lines), lines.size());
        QTRY_COMPARE_WITH_TIMEOUT(everythingIn(outputs).size(), 1, kPatienceMs);
        importing.signal(SIGINT);
        QVERIFY(importing.wait(std::chrono::milliseconds(kPatienceMs)));
        QCOMPARE(everythingIn(outputs), QStringList());
    }
};

SYNCSCOPE_SUITE(FoldersTest)
#include "folders_test.moc"
