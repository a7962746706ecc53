// Programs that are awkward or broken.

#include "recorder/replay/rail_log.hpp"
#include "recorder/replay/replay_run.hpp"
#include "support/patience.hpp"
#include "support/suite.hpp"

#include <QFile>
#include <csignal>

using syncscope::test::kPatienceMs;
using syncscope::test::pathText;
using syncscope::test::RailLog;
using syncscope::test::railStep;
using syncscope::test::ReplayRun;
using syncscope::test::Scratch;

class StepProgramTest : public QObject {
    Q_OBJECT
    Scratch scratch_;
    const QString log_ = RailLog().write(scratch_);

    /// The script finds the cart's step function in "$@".
    static QStringList script(const QString& text) {
        return QStringList{"sh", "-c", text, "sh"} + railStep("0.25");
    }

    static QByteArray contentOf(const QString& path) {
        QFile file(path);
        return file.open(QFile::ReadOnly) ? file.readAll().trimmed() : QByteArray();
    }

    static bool isRunning(const QByteArray& process) {
        const QByteArray status = contentOf("/proc/" + process + "/stat");
        return !status.isEmpty() && !status.contains(") Z ");
    }

private slots:
    void aFaultIsNamedWithItsLine_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("said");
        QTest::addColumn<int>("line");
        QTest::newRow("exits") << "exit 3" << "exited with status 3 before it answered" << 1;
        QTest::newRow("crashes") << R"(head -n 2 | "$@"; kill -SEGV $$)" << "was ended by signal 11"
                                 << 3;
        QTest::newRow("crashes, and its child keeps the pipe")
            << "sleep 1000 & exit 1" << "exited with status 1" << 1;
        QTest::newRow("prints debug text")
            << R"(echo Loading map; exec "$@")"
            << "answered Loading map but it is not a JSON object" << 1;
        QTest::newRow("answers twice") << R"("$@" | sed -u p)" << "its id is not 2" << 2;
        QTest::newRow("leaves one out") << R"("$@" | sed -u 5d)" << "its id is not 5" << 5;
        QTest::newRow("cuts a line")
            << R"(echo '{"id":1,'; exec cat >/dev/null)" << "not valid JSON" << 1;
        QTest::newRow("pretty-prints")
            << "exec jq --unbuffered ." << "write each answer on one line" << 1;
        QTest::newRow("gives a nested null")
            << R"(echo '{"id":1,"state":{"pos":{"x":null,"y":1}}}')" << "it is null" << 1;
        QTest::newRow("gives a word") << R"(echo '{"id":1,"state":{"x":"far"}}')"
                                      << R"('state': 'x': it needs a number, not "far")" << 1;
        QTest::newRow("gives null")
            << R"(echo '{"id":1,"state":{"x":null}}')" << "'x': it is null" << 1;
        QTest::newRow("gives other fields")
            << R"(echo '{"id":1,"state":{"far":1}}')" << "has no field of the kind" << 1;
        QTest::newRow("never ends a line")
            << "exec cat /dev/zero" << "a line of more than 16 MB" << 1;
        QTest::newRow("has the last word")
            << R"("$@"; echo Bye)" << "wrote Bye after its last answer" << 0;
        QTest::newRow("fails at its end")
            << R"("$@"; exit 9)" << "exited with status 9 after its last answer" << 0;
    }

    void aFaultIsNamedWithItsLine() {
        QFETCH(QString, text);
        QFETCH(QString, said);
        QFETCH(int, line);
        const ReplayRun replay({log_, "--timeout", "3600"}, script(text));
        QCOMPARE(replay.exitCode, 1);
        QCOMPARE(replay.out, "");
        QVERIFY2(replay.err.contains(said), qPrintable(replay.err));
        QVERIFY2(line == 0 ||
                     replay.err.contains(
                         QString(R"(on line %1: {"id":%1,"tick":%2,)").arg(line).arg(line + 1)),
                 qPrintable(replay.err));
    }

    void silenceEndsAtTheTimeout() {
        const ReplayRun hangs({log_, "--timeout", "0.2"}, {"sleep", "1000"});
        QCOMPARE(hangs.exitCode, 1);
        QVERIFY2(
            hangs.err.contains(
                R"(gave no answer in 0.2 s (--timeout sets that). It was asked, on line 1: {"id":1,)"),
            qPrintable(hangs.err));

        const ReplayRun unflushed({log_, "--timeout", "0.2"},
                                  script("while read -r line; do :; done; echo '{}'"));
        QVERIFY2(unflushed.err.contains("flush its output"), qPrintable(unflushed.err));
    }

    void windowsLineEndsAndLargeAnswersWillDo() {
        QCOMPARE(ReplayRun({log_, "--timeout", "3600"},
                           script(R"(printf '\357\273\277'; "$@" | sed -u 's/$/\r/')"))
                     .exitCode,
                 0);
        QStringList padded = railStep("0.25");
        padded.back() += R"( + {padding: ("x" * 100000)})";
        QCOMPARE(ReplayRun({log_, "--timeout", "3600"}, padded).server["exact"], 199);
    }

    void stepsLargerThanAPipeDoNotBlockItsAnswers() {
        const Scratch folder;
        const std::string log =
            syncscope::test::readFile(RailLog{.ticks = 20}.write(folder).toStdString());
        const QString wide = QString::fromStdString(log).replace(
            R"("y":0.5)", QString(R"("y":0.5,"note":"%1")").arg(QString(100000, 'n')));
        const QString file = pathText(scratch_.write("wide.jsonl", wide.toStdString()));
        // It answers each with its start, long before it has read the last.
        QCOMPARE(ReplayRun({file, "--timeout", "3600"}, {"cat"}).server["differing"], 19);
    }

    void noShellSeesTheWords() {
        const QString file = pathText(scratch_ / "a b;$HOME*");
        QCOMPARE(ReplayRun({log_, "--timeout", "3600"}, {"tee", "--", file}).exitCode, 4);
        QVERIFY(contentOf(file).startsWith(R"({"id":1,)"));

        const std::filesystem::path bare = scratch_.write("bare", "echo hello\n");
        std::filesystem::permissions(bare, std::filesystem::perms::owner_all);
        QVERIFY(ReplayRun({log_}, {pathText(bare)}).err.contains("a script needs a #! line"));
    }

    void itsChildrenDoNotOutliveTheCommand_data() {
        QTest::addColumn<int>("signal");
        QTest::newRow("at its end") << 0;
        QTest::newRow("at Ctrl+C") << SIGINT;
        QTest::newRow("when it is killed") << SIGKILL;
    }

    void itsChildrenDoNotOutliveTheCommand() {
        QFETCH(int, signal);
        const QString file = pathText(scratch_ / ("child" + std::to_string(signal)));
        const QString text = "sleep 1000 >/dev/null & echo $! >'" + file + "'; " +
                             (signal == 0 ? R"(exec "$@")" : "wait");
        syncscope::test::Process command(
            "syncscope", QStringList{"replay", log_, "--timeout", "3600", "--"} + script(text));
        QTRY_VERIFY_WITH_TIMEOUT(!contentOf(file).isEmpty(), kPatienceMs);
        if (signal != 0) {
            QVERIFY(isRunning(contentOf(file)));
            command.signal(signal);
        }
        QVERIFY(command.wait(std::chrono::milliseconds(kPatienceMs)));
        QTRY_VERIFY_WITH_TIMEOUT(!isRunning(contentOf(file)), kPatienceMs);
    }
};

SYNCSCOPE_SUITE(StepProgramTest)
#include "program_test.moc"
