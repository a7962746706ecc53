#include "support/patience.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::droneTime;
using test::kPatienceMs;
using test::WindowDriver;

namespace {

QString textOfPath(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// Passes records on until it is shut.
struct GatedTap : Tap {
    explicit GatedTap(Tap& tap) : onward(tap) {}

    void record(const Record& each) noexcept override {
        if (!shut) {
            onward.record(each);
        }
    }

    Tap& onward;
    bool shut = false;
};

} // namespace

class WindowTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_{false};

private slots:
    void withoutAMarkItOpensWhereThePositionsDiverge() {
        WindowDriver ui;
        QVERIFY(ui.find("start page").isVisible());
        ui.drop({files_.folder.path()});
        QVERIFY(ui.session.tick() >= Tick{203} && ui.session.tick() <= Tick{210});
        const ArenaView& pane = *ui.window.arena().pane(0);
        const QPointF server = pane.markerOf(Layer::Server, DroneMatch::kOwn).value();
        for (const Layer layer : {Layer::Predicted, Layer::Displayed}) {
            const QPointF marker = pane.markerOf(layer, DroneMatch::kOwn).value();
            QVERIFY(pane.rect().contains(marker.toPoint()));
            QVERIFY(QLineF(server, marker).length() > 15);
        }
    }

    void playsToTheEndAtAChosenSpeed() {
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        for (int press = 0; press < 6; ++press) {
            ui.press(Qt::Key_BracketRight);
        }
        QCOMPARE(ui.find<QComboBox>("speed").currentText(), "16×");
        QTest::keyClick(ui.window.windowHandle(), Qt::Key_Space);
        QVERIFY(ui.window.playback().playing());
        QTRY_VERIFY_WITH_TIMEOUT(!ui.window.playback().playing(), kPatienceMs);
        QCOMPARE(ui.session.tick(), Tick{640});
        QVERIFY(ui.session.view().contains(ui.session.playhead()));
    }

    void goesToATimeAndRefusesNonsense() {
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.goTo("12:30");
        QVERIFY(ui.text("problem").contains("not a tick or a time in this match"));
        ui.answer("0:07.5");
        QCOMPARE(ui.session.tick(), Tick{480});
    }

    void aServersFileAloneSaysWhatIsMissingUntilTheClientsJoins() {
        WindowDriver ui;
        ui.drop({files_.server});
        QCOMPARE(ui.row("fields", 1), "From | state | no record | no record | no record");
        QVERIFY(ui.window.arena().pane(0)->arenaFrame().remark.contains("Add this client's file"));
        QVERIFY(ui.find<ChartView>("Correction magnitude")
                    .chart()
                    .emptyText.startsWith("Not recorded"));
        ui.drop({files_.client});
        QCOMPARE(ui.session.match().files().size(), 2U);
        ui.goTo("600");
        ui.press(Qt::Key_W);
        QCOMPARE(ui.find<ChartView>("Correction magnitude").chart().emptyText,
                 "No correction here");
    }

    void aForeignFileLeavesTheMatchOpen() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files_.server});
        ui.drop({folder.write("notes.syncdb", "<h1>hello</h1>")});
        QVERIFY(ui.text("banner").contains("notes.syncdb"));
        QCOMPARE(ui.session.match().id(), "drones-1");
        for (const QLabel* label : ui.window.findChildren<QLabel*>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
        }
    }

    void aDamagedFileShowsWhatItHasUnderABanner() {
        const test::DroneFiles files;
        QCOMPARE(test::run("sqlite3", {QString::fromStdString(files.client.string()),
                                       "UPDATE chunks SET data = x'00' WHERE id % 32 = 3"})
                     .exitCode,
                 0);
        WindowDriver ui;
        ui.drop({files.folder.path()});
        for (std::size_t slice = 0; slice < ui.session.match().sides().back().slices.size();
             ++slice) {
            (void)ui.session.match().read(ui.session.match().sides().back().id, slice);
        }
        ui.goTo("120");
        QVERIFY2(ui.text("banner").startsWith("Damaged"), qPrintable(ui.text("banner")));
        QVERIFY(ui.row("fields", 3).startsWith("x (m) | 15.000"));
    }

    void followsALiveMatch() {
        const test::Scratch folder;
        recorder::Recorder recorder(folder / "live.syncdb", {.queue = {.waitWhenFull = true}});
        DroneMatch match(recorder.addSide(DroneMatch::serverInfo()),
                         recorder.addSide(DroneMatch::clientInfo()));
        match.playUntil(140);
        QTRY_VERIFY_WITH_TIMEOUT(recorder.status().bytesWritten > 0, kPatienceMs);
        WindowDriver ui;
        QTRY_VERIFY_WITH_TIMEOUT((ui.drop({folder.path()}), ui.session.isOpen()), kPatienceMs);
        match.playUntil(330);
        QTRY_VERIFY_WITH_TIMEOUT(ui.session.tick() >= Tick{300}, kPatienceMs);

        ui.press(Qt::Key_Left, Qt::ShiftModifier);
        const MatchTime scrubbedTo = ui.session.playhead();
        match.playUntil(530);
        QTRY_VERIFY_WITH_TIMEOUT(ui.session.match().range().last >= droneTime(500), kPatienceMs);
        QCOMPARE(ui.session.playhead(), scrubbedTo);
        QTest::keyClick(ui.window.windowHandle(), Qt::Key_End);
        QVERIFY(ui.session.tick() >= Tick{500});

        match.playUntil(640);
        recorder.finish();
        QTRY_VERIFY_WITH_TIMEOUT(ui.session.tick() == Tick{640} && !ui.window.playback().playing(),
                                 kPatienceMs);
        ui.settle();
        QCOMPARE(ui.text("banner"), "");
    }

    void followingWaitsForTheSideThatWritesLast() {
        const test::Scratch folder;
        recorder::Recorder recorder(folder / "live.syncdb", {.queue = {.waitWhenFull = true}});
        GatedTap client(recorder.addSide(DroneMatch::clientInfo()));
        DroneMatch match(recorder.addSide(DroneMatch::serverInfo()), client);
        match.playUntil(280);
        client.shut = true;
        match.playUntil(330);
        WindowDriver ui;
        QTRY_VERIFY_WITH_TIMEOUT(
            (ui.drop({folder.path()}),
             ui.session.isOpen() && ui.session.match().sides().size() == 2 &&
                 ui.session.match().range().last >= droneTime(330) &&
                 ui.session.match().sides()[1].coverage.back().last >= droneTime(278)),
            kPatienceMs);
        QTest::keyClick(ui.window.windowHandle(), Qt::Key_End);
        QTest::qWait(100);
        QVERIFY(ui.window.playback().following());
        QVERIFY(std::abs(ui.session.tick() - Tick{280}) <= 2);
        QCOMPARE(ui.window.arena().pane(0)->arenaFrame().remark, "");
    }

    void aClipCarriesItsBookmarks() {
        const test::DroneFiles files(false);
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files.folder.path()});
        ui.goTo("100");
        ui.press(Qt::Key_M);
        ui.answer("look here");
        ui.session.setRange(TimeRange{droneTime(64), droneTime(192)});
        ui.press(Qt::Key_E, Qt::ControlModifier);
        ui.answer(textOfPath(folder / "clip.syncdb"));

        ui.window.open({textOfPath(folder / "clip.syncdb")});
        ui.settle();
        QCOMPARE(ui.session.loaded().marks.at(0).text, "look here");
        QCOMPARE(ui.session.tick(), Tick{100});
        QVERIFY(ui.session.match().ticks()->last <= Tick{195});
    }

    void exportsAChartAndACommand() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.goTo("120");
        ui.trigger("Export a chart or its data…");
        ui.answer(textOfPath(folder / "rates.csv"));
        QVERIFY(
            QString::fromStdString(test::readFile(folder / "rates.csv")).contains("\nup,3,3.2\n"));
        ui.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        const QString command = QApplication::clipboard()->text();
        for (const char* part : {"syncscope open ", "--tick 120", "--client 4", "--entity 7"}) {
            QVERIFY2(command.contains(part), qPrintable(command));
        }
    }

    void exportsAReportOnTheSelectedRange() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.session.setRange(TimeRange{timeAt(1), timeAt(4) - Micros(1)});
        ui.press(Qt::Key_R, Qt::ControlModifier);
        ui.answer(textOfPath(folder / "report.json"));
        const QJsonValue report =
            QJsonDocument::fromJson(
                QByteArray::fromStdString(test::readFile(folder / "report.json")))
                .object();
        // A second has 64 packets up, of 50 B each.
        QCOMPARE(report["clients"][0]["up"]["wire_bytes"].toInt(), 3 * 64 * 50);
    }

    void listsEveryKey() {
        WindowDriver ui;
        QTest::keyClick(ui.window.windowHandle(), Qt::Key_Question);
        QStringList texts;
        for (const QLabel* label : ui.find("Keys").findChildren<QLabel*>()) {
            texts << label->text();
        }
        QVERIFY(texts.join('|').contains("Alt+Right|Forward a frame"));
    }

    void remembersAndResetsItsLayout() {
        const test::Scratch folder;
        QSettings settings(textOfPath(folder / "settings.ini"), QSettings::IniFormat);
        {
            WindowDriver ui(&settings);
            ui.drop({files_.server});
            ui.find("Details").close();
            ui.press(Qt::Key_L, Qt::ControlModifier);
            ui.window.close();
        }
        applyTheme(darkTheme());
        WindowDriver ui(&settings);
        QVERIFY(!theme().dark);
        ui.window.open(ui.window.recent().at(0));
        ui.settle();
        QVERIFY(ui.find("timeline").isVisible() && !ui.find("details").isVisible());
        ui.trigger("Reset the layout");
        QVERIFY(ui.find("details").isVisible());
        QVERIFY(ui.row("fields", 3).startsWith("x (m)"));
    }

    void theProgramTakesAScreenshot() {
        const test::Scratch folder;
        const QStringList words{
            textOfPath(files_.folder.path()), "--tick", "203", "--size", "1366x768", "--screenshot",
            textOfPath(folder / "shot.png")};
        const test::Outcome outcome = test::run("syncscope-inspector", words);
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.exitCode, 0);
        QCOMPARE(QImage(words.back()).size(), QSize(1366, 768));
        const test::Outcome again = test::run("syncscope-inspector", words);
        QCOMPARE(again.exitCode, 1);
        QVERIFY(again.err.contains("--force"));
    }

    void theProgramNamesAMistakeInOneLine() {
        const QString files = textOfPath(files_.folder.path());
        const std::vector<std::tuple<QStringList, int, QString>> mistakes{
            {{files, "--tick", "9999"}, 2, "0 to 640"},
            {{files, "--client", "5"}, 2, "no client 5"},
            {{files, "--entity", "-1"}, 2, "no entity -1"},
            {{files, "--entity", "99999"}, 2, "no entity 99999"},
            {{"--colour"}, 2, "colour"},
            {{"absent.syncdb"}, 1, "absent.syncdb"}};
        for (const auto& [words, exitCode, cause] : mistakes) {
            const test::Outcome outcome = test::run("syncscope-inspector", words);
            QCOMPARE(outcome.exitCode, exitCode);
            QVERIFY2(outcome.err.contains(cause) && outcome.err.count('\n') == 1,
                     qPrintable(outcome.err));
        }
    }
};

SYNCSCOPE_SUITE(WindowTest)
#include "window_test.moc"
