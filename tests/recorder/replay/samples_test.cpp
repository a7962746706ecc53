// Repro and replay with the sample games, as docs/replay.md walks through them.

#include "recorder/replay/replay_run.hpp"
#include "support/suite.hpp"

using syncscope::test::pathText;
using syncscope::test::programPath;
using syncscope::test::readFile;
using syncscope::test::ReplayRun;
using syncscope::test::run;
using syncscope::test::Scratch;

class SamplesReplayTest : public QObject {
    Q_OBJECT
    Scratch scratch_;
    const QString drones_ = programPath("syncscope-c-game-replay");
    const QString reports_ = pathText(scratch_ / "reports");
    const QString repro_ = pathText(scratch_ / "drag.json");

    [[nodiscard]] QJsonObject repro() const {
        return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(repro_.toStdString())))
            .object();
    }

private slots:
    void initTestCase() {
        // The fault starts at tick 36 * 30.
        QCOMPARE(run("syncscope-c-game", {"--record", reports_, "--seconds", "40", "--clip",
                                          "--fault", "other-drag", "--fault-at", "36"})
                     .exitCode,
                 0);
        QCOMPARE(run("syncscope", {"repro", reports_, "--finding", "1", "-o", repro_}).exitCode, 0);
    }

    void theFaultyBuildAgreesWithTheServerAndTheMendedOneWithTheClient() {
        const ReplayRun faulty({repro_}, {drones_, "other-drag"});
        QCOMPARE(faulty.agreesWith(), "server");
        QCOMPARE(faulty.exitCode, 0);
        QCOMPARE(faulty.client["verdict"], "differs");
        QCOMPARE(ReplayRun({repro_, "--against", "client"}, {drones_, "other-drag"}).exitCode, 4);

        const ReplayRun mended({repro_}, {drones_});
        QCOMPARE(mended.agreesWith(), "client");
        QCOMPARE(mended.exitCode, 4);
        QVERIFY(mended.server["first_difference"]["field"].toString().startsWith('v'));
        QCOMPARE(ReplayRun({repro_, "--against", "client"}, {drones_}).exitCode, 0);
    }

    void aWholeRecordingDiffersFromTheTickOfTheFault() {
        const ReplayRun mended({reports_}, {drones_});
        QCOMPARE(mended.agreesWith(), "client");
        QCOMPARE(mended.server["first_difference"]["tick"], 1080);
        QCOMPARE(mended.server["first_difference"]["client"], 0);
        QCOMPARE(ReplayRun({reports_, "--ticks", "..1079"}, {drones_}).agreesWith(), "both");
        QCOMPARE(ReplayRun({reports_, "--client", "1,2,3"}, {drones_}).exitCode, 0);
        QCOMPARE(
            ReplayRun({reports_, "--client", "0", "--ticks", "1080.."}, {drones_, "other-drag"})
                .agreesWith(),
            "server");
    }

    void aReproIsPlainJsonThatATestCanRun() {
        const QJsonObject file = repro();
        QCOMPARE(file["finding"]["cause"], "rules-diverge");
        QCOMPARE(file["finding"]["entity"], "14991920209562959872"); // 0xD00E << 48
        QVERIFY(!file["unknown"].toArray().isEmpty());
        for (const auto& [side, drag] : {std::pair("server", 2.6), {"client", 2.0}}) {
            const QJsonValue step = file[side][1];
            double speed = step["state"]["vx"].toDouble();
            for (const QJsonValue input : step["inputs"].toArray()) {
                const double seconds = input["seconds"].toDouble();
                speed +=
                    input["values"]["thrust"][0].toDouble() * 14 * seconds - speed * drag * seconds;
                speed = std::round(speed * 256) / 256;
            }
            QVERIFY(speed != step["state"]["vx"].toDouble());
            QCOMPARE(step["result"]["vx"].toDouble(), speed);
            QCOMPARE(step["others"].toArray().size(), 4);
        }
    }

    void aReproThatAnotherToolSavedGivesTheSameVerdict() {
        const QByteArray sorted = QJsonDocument(repro()).toJson().replace("\n", "\r\n");
        const QString saved =
            pathText(scratch_.write("saved.txt", "\xEF\xBB\xBF" + sorted.toStdString()));
        QCOMPARE(ReplayRun({saved}, {drones_}).out, ReplayRun({repro_}, {drones_}).out);
    }

    void aMistakeInAReproIsNamed() {
        QString text = QString::fromStdString(readFile(repro_.toStdString()));
        text.replace(text.indexOf("\"vx\"", text.indexOf("\"state\"")), 4, "\"vq\"");
        const ReplayRun replay({pathText(scratch_.write("edited.json", text.toStdString()))},
                               {drones_});
        QCOMPARE(replay.exitCode, 1);
        QVERIFY2(replay.err.contains(
                     "edited.json: 'server': step 1: 'state': 'vq' is no field of 'drone'"),
                 qPrintable(replay.err));
    }

    void runningFreelyShowsTheDriftThatSingleStepsHide() {
        const ReplayRun replay({repro_, "--free"}, {drones_});
        const QJsonValue field = replay.server["first_difference"]["fields"][0];
        const double inOneStep =
            std::abs(field["program"].toDouble() - field["recorded"].toDouble());
        double drift = 0;
        for (const QJsonValue each : replay.server["drift"].toArray()) {
            drift = std::max(drift, each["size"].toDouble());
        }
        QVERIFY2(drift > 2 * inOneStep, qPrintable(replay.out));
        QCOMPARE(replay.client["drift"].toArray().size(), 0);
    }

    void aClipAloneHasWhatTheClientReceivedForTheServer() {
        const QString clip = reports_ + "/drones-1-client0-clip.syncdb";
        QCOMPARE(ReplayRun({clip, "--ticks", "..1070"}, {drones_}).agreesWith(), "both");
        QCOMPARE(ReplayRun({clip}, {drones_}).server["verdict"], "differs");
    }

    void aFindingThatIsNotThereIsRefused() {
        const auto outcome = run("syncscope", {"repro", reports_, "--finding", "999", "-o", "-"});
        QCOMPARE(outcome.exitCode, 2);
        QCOMPARE(outcome.out, "");
    }

    void aNetcoreGameReproducesEveryStepThatRunsExactly() {
        const QString file = pathText(scratch_ / "moba.syncdb");
        QCOMPARE(run("syncscope-moba",
                     {"match", "--seconds", "40", "--link", "mobile", "--record", file})
                     .exitCode,
                 0);
        const ReplayRun replay({file, "--strict"}, {programPath("syncscope-moba"), "replay"});
        QCOMPARE(replay.agreesWith(), "both");
        for (const QJsonObject& side : {replay.server, replay.client}) {
            // Ten players at 20 ticks a second.
            QVERIFY2(side["exact"].toInt() > 0.9 * 40 * 10 * 20, qPrintable(replay.out));
            QCOMPARE(side["within_rounding"], 0);
        }
    }

    void theMinimalSampleAnswersTheManualsStep() {
        const QString page =
            QString::fromStdString(readFile(syncscope::test::sourceFile("docs/replay.md")));
        const QString step = page.section("```json\n", 1).section("```", 0, 0).remove('\n');
        // 5 m/s for a twentieth of a second.
        QCOMPARE(run("syncscope-minimal", {"--replay"}, step.toUtf8() + "\n").out,
                 "{\"id\":1,\"state\":{\"x\":10.25,\"y\":4.5}}\n");
    }
};

SYNCSCOPE_SUITE(SamplesReplayTest)
#include "samples_test.moc"
