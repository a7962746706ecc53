// syncscope.exe, held against the Linux program.

#include "support/suite.hpp"
#include "windows/wine.hpp"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <csignal>

using namespace syncscope::test;
namespace fs = std::filesystem;

class WindowsCommandTest : public QObject {
    Q_OBJECT
    Scratch folder_;

    Outcome onWindows(const QStringList& arguments, const QByteArray& input = {}) {
        return runIn(folder_, "syncscope.exe", arguments, input);
    }

    static QStringList temporaryFiles() {
        const fs::path users = qEnvironmentVariable("WINEPREFIX").toStdString() + "/drive_c/users";
        QStringList found;
        for (const auto& entry : fs::recursive_directory_iterator(users)) {
            found << entry.path().filename().c_str();
        }
        return found.filter("syncscope-");
    }

private slots:
    void initTestCase() {
        SKIP_WITHOUT_WINDOWS_BUILD()
        fs::copy(sourceFile("tests/release/0.1.0/recordings"), folder_.path(),
                 fs::copy_options::recursive);
        QCOMPARE(runIn(folder_, "syncscope-moba",
                       {"match", "--seconds", "20", "--players", "4", "--link", "mobile",
                        "--record", "moba.syncdb"})
                     .exitCode,
                 0);
    }

    void givesTheSameBytesAsOnLinux_data() {
        QTest::addColumn<QStringList>("arguments");
        // All but the first are of format 1.
        for (const char* const file : {"moba.syncdb", "match.syncdb", "killed.syncdb"}) {
            for (const char* const command : {"info", "analyze", "report", "verify"}) {
                QTest::addRow("%s %s", command, file)
                    << QStringList{command, file, "--format", "json"};
            }
        }
        QTest::newRow("a table") << QStringList{"report", "moba.syncdb"};
        QTest::newRow("JSON Lines")
            << QStringList{"export", "match.syncdb", "--format", "jsonl", "-o", "-"};
        QTest::newRow("any script")
            << QStringList{"query", "match.syncdb", "SELECT 'привет 試合 🎮', sqrt(2) * 2"};
    }

    void givesTheSameBytesAsOnLinux() {
        QFETCH(QStringList, arguments);
        const Outcome expected = runIn(folder_, "syncscope", arguments);
        const Outcome got = onWindows(arguments);
        QVERIFY2(!expected.out.isEmpty(), qPrintable(expected.err));
        QCOMPARE(got.err, expected.err);
        QCOMPARE(got.out.split('\n'), expected.out.split('\n'));
        QCOMPARE(got.exitCode, expected.exitCode);
    }

    void takesFoldersAndWildcards() {
        for (const char* const input : {"clip", "clip\\", "clip\\*.syncdb"}) {
            const Outcome info = onWindows({"info", input, "--format", "json"});
            QCOMPARE(QJsonDocument::fromJson(info.out.toUtf8())["sides"].toArray().size(), 2);
        }
    }

    void writesFilesAndRefusesToOverwriteAnInput() {
        const QString out = withDriveLetter(folder_ / "отчёт 1.json");
        QCOMPARE(onWindows({"report", "match.syncdb", "-o", out}).exitCode, 0);
        QVERIFY(onWindows({"report", "match.syncdb", "-o", out}).err.contains("exists already"));
        QCOMPARE(onWindows({"report", "match.syncdb", "-o", out, "--force"}).exitCode, 0);
        QCOMPARE(QString::fromStdString(readFile(folder_ / "отчёт 1.json")),
                 runIn(folder_, "syncscope", {"report", "match.syncdb", "--format", "json"}).out);
        QVERIFY(onWindows({"merge", "match.syncdb", "-o", ".\\MATCH.syncdb", "--force"})
                    .err.contains("is also an input"));
    }

    void importsTextInAnyEncodingAndCompression_data() {
        QTest::addColumn<QString>("make");
        QTest::addColumn<QString>("encoding");
        QTest::newRow("gzip") << "gzip" << "";
        QTest::newRow("xz") << "xz" << "";
        QTest::newRow("zstd") << "zstd" << "";
        QTest::newRow("UTF-16 with a mark") << "iconv -t UTF-16" << "";
        QTest::newRow("UTF-16BE") << "iconv -t UTF-16BE" << "";
        QTest::newRow("one byte") << "iconv -t CP1251" << "windows-1251";
        QTest::newRow("two bytes") << "iconv -t SHIFT_JIS" << "Shift_JIS";
    }

    void importsTextInAnyEncodingAndCompression() {
        QFETCH(QString, make);
        QFETCH(QString, encoding);
        // Long enough for reads to end within characters.
        std::string table = "tick,entity,x,y";
        for (int tick = 1; tick <= 20'000; ++tick) {
            table += "\r\n" + std::to_string(tick) + ",Корабль,1,2";
        }
        folder_.write("plain.csv", table);
        QCOMPARE(runIn(folder_, "sh", {"-c", make + " <plain.csv >таблица.csv"}).exitCode, 0);
        QStringList arguments{"import",  "таблица.csv", "-o", "table.syncdb",
                              "--force", "--tick-rate", "50"};
        const Outcome imported =
            onWindows(encoding.isEmpty() ? arguments : arguments << "--encoding" << encoding);
        QVERIFY2(imported.exitCode == 0, qPrintable(imported.err));
        QCOMPARE(answerOf(folder_, "syncscope", "table.syncdb",
                          "SELECT (SELECT group_concat(name) FROM names) || count(*) "
                          "FROM server_state"),
                 "Корабль20000");
    }

    void namesTheLineOfInvalidText() {
        folder_.write("bad.csv", "tick,entity,x,y\n1,a,1,2\n2,\x81\x20,1,2\n3,a,1,2\n");
        QStringList arguments{"import", "bad.csv", "-o", "bad.syncdb", "--encoding"};
        QVERIFY(
            onWindows(arguments + QStringList("cp932")).err.contains("line 3: this is not valid"));
        QVERIFY(onWindows(arguments + QStringList("elvish")).err.contains("cannot decode elvish"));
    }

    void standardInputIsBinary() {
        QCOMPARE(runIn(folder_, "sh", {"-c", "gzip <records.jsonl >records.gz"}).exitCode, 0);
        const auto bytes = QByteArray::fromStdString(readFile(folder_ / "records.gz"));
        QCOMPARE(onWindows({"import", "-", "-o", "piped.syncdb"}, bytes).exitCode, 0);
    }

    void leavesNoTemporaryFiles() {
        const QStringList before = temporaryFiles();
        QCOMPARE(onWindows({"query", "records.jsonl", "SELECT 1"}).exitCode, 0);
        QCOMPARE(onWindows({"query", "clip", "SELECT 1"}).exitCode, 0);
        // Other suites run beside this one, and have theirs for a moment.
        QVERIFY(eventually([&] { return temporaryFiles().size() <= before.size(); }));
    }

    void anInterruptRemovesTheDraft() {
        const Scratch empty;
        // The pipe never ends.
        ProgramIn import(empty, "bash",
                         {"-c", "mkfifo in && exec wine \"$0\" import - -o out.syncdb <>in",
                          windowsBuild() + "/trial/bin/syncscope.exe"});
        QVERIFY(eventually([&] {
            const QStringList drafts = filesIn(empty.path()).filter(".draft");
            return !drafts.isEmpty() && QFileInfo(empty / drafts[0].toStdString()).exists() &&
                   !import.wait(std::chrono::milliseconds(200));
        }));
        import.signal(SIGINT);
        QVERIFY(import.end().exitCode != 0);
        QCOMPARE(filesIn(empty.path()).filter(".draft"), QStringList());
    }

    void aPrintedCommandRunsInItsShell_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("space") << "my match.syncdb";
        QTest::newRow("operators") << "a&b (1)^;'c'.syncdb";
    }

    void aPrintedCommandRunsInItsShell() {
        QFETCH(QString, name);
        fs::copy_file(folder_ / "moba.syncdb", folder_ / name.toStdString());
        const Outcome analyzed = onWindows(
            {"analyze", withDriveLetter(folder_ / name.toStdString()), "--format", "json"});
        const QString command =
            QJsonDocument::fromJson(analyzed.out.toUtf8())["findings"][0]["command"].toString();
        QVERIFY2(command.startsWith("syncscope open "), qPrintable(analyzed.out));
        const QString path =
            "set PATH=" + withDriveLetter(windowsBuild().toStdString()) + "\\trial\\bin";
        folder_.write("paste.bat", (path + "\r\n" + command + "\r\n").toStdString());
        const Outcome pasted = runIn(folder_, "cmd.exe", {"/c", "paste.bat"});
        // It gets as far as that only if it has found the match, the tick and the client.
        QVERIFY2(pasted.err.contains("the inspector is not built for Windows"),
                 qPrintable(command + '\n' + pasted.err));
    }

    // Wine's cmd.exe does not end a quotation within a word, so this one is not run.
    void aPrintedCommandExpandsNoVariable() {
        fs::copy_file(folder_ / "moba.syncdb", folder_ / "a%OS% b.syncdb");
        QVERIFY(onWindows({"analyze", "a%OS% b.syncdb"})
                    .out.contains(R"(syncscope open "a"^%"OS"^%" b.syncdb" --tick)"));
    }

    void replaysAgainstAProgram() {
        const QStringList replay{"replay", "moba.syncdb", "--timeout", "900", "--"};
        fs::copy_file(windowsBuild().toStdString() + "/bin/syncscope-moba.exe",
                      folder_ / "моя игра.exe");
        const Outcome expected = runIn(
            folder_, "syncscope", replay + QStringList{programPath("syncscope-moba"), "replay"});
        const Outcome got = onWindows(replay + QStringList{"./моя игра", "replay"});
        QCOMPARE(expected.exitCode, 0);
        QCOMPARE(got.err, expected.err);
        QCOMPARE(got.out, expected.out);
        QVERIFY(onWindows(replay + QStringList{"no-game"}).err.contains("cannot run 'no-game'"));
        QVERIFY(onWindows(replay + QStringList{"cmd", "/c", "exit 7"}).err.contains("status 7"));
    }

    void whatIsAbsentSaysWhatToDo() {
        folder_.write("game.pcap", std::string("\xD4\xC3\xB2\xA1", 4) + std::string(20, '\0'));
        for (const QStringList& arguments : {QStringList{"open", "match.syncdb"},
                                             {"report", "match.syncdb", "-o", "absent.html"},
                                             {"import", "game.pcap", "-o", "absent.syncdb"}}) {
            const Outcome outcome = onWindows(arguments);
            QCOMPARE(outcome.exitCode, 1);
            QVERIFY2(outcome.err.contains("on Linux or in WSL 2"), qPrintable(outcome.err));
        }
        QCOMPARE(filesIn(folder_.path()).filter("absent"), QStringList());
        QVERIFY(onWindows({"send", "match.syncdb"}).err.contains("this build has no collect"));
    }
};

SYNCSCOPE_SUITE(WindowsCommandTest)
#include "command_test.moc"
