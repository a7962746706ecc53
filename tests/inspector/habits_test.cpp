#include "desk.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::Desk;
using test::DroneMatch;
using test::droneTime;

namespace {

constexpr int kPatienceMs = 60'000;

QString textOfPath(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// Passes records on until it is shut.
struct Valve : Tap {
    explicit Valve(Tap& tap) : onward(tap) {}

    void record(const Record& each) noexcept override {
        if (!shut) {
            onward.record(each);
        }
    }

    Tap& onward;
    bool shut = false;
};

} // namespace

class HabitsTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_{false};

private slots:
    void withoutAMarkItLandsWhereThePositionsPart() {
        Desk desk;
        QVERIFY(desk.find("start page").isVisible());
        desk.drop({files_.folder.path()});
        QVERIFY(desk.session.tick() >= Tick{203} && desk.session.tick() <= Tick{210});
        const ArenaView& pane = *desk.window.arena().pane(0);
        const QPointF server = pane.markerOf(Layer::Server, DroneMatch::kOwn).value();
        for (const Layer layer : {Layer::Predicted, Layer::Displayed}) {
            const QPointF marker = pane.markerOf(layer, DroneMatch::kOwn).value();
            QVERIFY(pane.rect().contains(marker.toPoint()));
            QVERIFY(QLineF(server, marker).length() > 15);
        }
    }

    void playsToTheEndAtAChosenSpeed() {
        Desk desk;
        desk.drop({files_.folder.path()});
        for (int press = 0; press < 6; ++press) {
            desk.press(Qt::Key_BracketRight);
        }
        QCOMPARE(desk.find<QComboBox>("speed").currentText(), "16×");
        QTest::keyClick(desk.window.windowHandle(), Qt::Key_Space);
        QVERIFY(desk.window.player().playing());
        QTRY_VERIFY_WITH_TIMEOUT(!desk.window.player().playing(), kPatienceMs);
        QCOMPARE(desk.session.tick(), Tick{640});
        QVERIFY(desk.session.view().contains(desk.session.playhead()));
    }

    void goesToATimeAndRefusesNonsense() {
        Desk desk;
        desk.drop({files_.folder.path()});
        desk.goTo("12:30");
        QVERIFY(desk.text("problem").contains("no such place"));
        desk.answer("0:07.5");
        QCOMPARE(desk.session.tick(), Tick{480});
    }

    void aServersFileAloneSaysWhatIsMissingUntilTheClientsJoins() {
        Desk desk;
        desk.drop({files_.server});
        QCOMPARE(desk.row("fields", 1), "From | state | no record | no record | no record");
        QVERIFY(desk.window.arena().pane(0)->shot().remark.contains("Add this client's file"));
        QVERIFY(desk.find<ChartView>("Correction magnitude")
                    .chart()
                    .emptyText.startsWith("Not recorded"));
        desk.drop({files_.client});
        QCOMPARE(desk.session.match().files().size(), 2U);
        desk.goTo("600");
        desk.press(Qt::Key_W);
        QCOMPARE(desk.find<ChartView>("Correction magnitude").chart().emptyText,
                 "No correction here");
    }

    void aForeignFileLeavesTheMatchOpen() {
        const test::Scratch folder;
        Desk desk;
        desk.drop({files_.server});
        desk.drop({folder.write("notes.syncdb", "<h1>hello</h1>")});
        QVERIFY(desk.text("banner").contains("notes.syncdb"));
        QCOMPARE(desk.session.match().id(), "drones-1");
        for (const QLabel* label : desk.window.findChildren<QLabel*>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
        }
    }

    void aDamagedFileShowsWhatItHasUnderABanner() {
        const test::DroneFiles files;
        std::string bytes = test::readFile(files.client);
        const std::size_t chunk = bytes.find("\x28\xb5\x2f\xfd", bytes.size() / 3);
        QVERIFY(chunk != std::string::npos);
        bytes.replace(chunk, 8, "xxxxxxxx");
        files.folder.write("client.syncdb", bytes);
        Desk desk;
        desk.drop({files.folder.path()});
        for (std::size_t slice = 0; slice < desk.session.match().sides().back().slices.size();
             ++slice) {
            (void)desk.session.match().read(desk.session.match().sides().back().id, slice);
        }
        desk.goTo("120");
        QVERIFY2(desk.text("banner").startsWith("Damaged"), qPrintable(desk.text("banner")));
        QVERIFY(desk.row("fields", 3).startsWith("x (m) | 15.000"));
    }

    void followsALiveMatch() {
        const test::Scratch folder;
        recorder::Recorder recorder(folder / "live.syncdb", {.queue = {.waitWhenFull = true}});
        DroneMatch match(recorder.addSide(DroneMatch::serverInfo()),
                         recorder.addSide(DroneMatch::clientInfo()));
        match.playUntil(140);
        QTRY_VERIFY_WITH_TIMEOUT(recorder.status().bytesWritten > 0, kPatienceMs);
        Desk desk;
        QTRY_VERIFY_WITH_TIMEOUT((desk.drop({folder.path()}), desk.session.isOpen()), kPatienceMs);
        match.playUntil(330);
        QTRY_VERIFY_WITH_TIMEOUT(desk.session.tick() >= Tick{300}, kPatienceMs);

        desk.press(Qt::Key_Left, Qt::ShiftModifier);
        const MatchTime scrubbedTo = desk.session.playhead();
        match.playUntil(530);
        QTRY_VERIFY_WITH_TIMEOUT(desk.session.match().range().last >= droneTime(500), kPatienceMs);
        QCOMPARE(desk.session.playhead(), scrubbedTo);
        QTest::keyClick(desk.window.windowHandle(), Qt::Key_End);
        QVERIFY(desk.session.tick() >= Tick{500});

        match.playUntil(640);
        recorder.finish();
        QTRY_VERIFY_WITH_TIMEOUT(
            desk.session.tick() == Tick{640} && !desk.window.player().playing(), kPatienceMs);
        desk.settle();
        QCOMPARE(desk.text("banner"), "");
    }

    void followingWaitsForTheSideThatWritesLast() {
        const test::Scratch folder;
        recorder::Recorder recorder(folder / "live.syncdb", {.queue = {.waitWhenFull = true}});
        Valve client(recorder.addSide(DroneMatch::clientInfo()));
        DroneMatch match(recorder.addSide(DroneMatch::serverInfo()), client);
        match.playUntil(280);
        client.shut = true;
        match.playUntil(330);
        Desk desk;
        QTRY_VERIFY_WITH_TIMEOUT(
            (desk.drop({folder.path()}),
             desk.session.isOpen() && desk.session.match().sides().size() == 2 &&
                 desk.session.match().range().last >= droneTime(330) &&
                 desk.session.match().sides()[1].coverage.back().last >= droneTime(278)),
            kPatienceMs);
        QTest::keyClick(desk.window.windowHandle(), Qt::Key_End);
        QTest::qWait(100);
        QVERIFY(desk.window.player().following());
        QVERIFY(std::abs(desk.session.tick() - Tick{280}) <= 2);
        QCOMPARE(desk.window.arena().pane(0)->shot().remark, "");
    }

    void aClipCarriesItsBookmarks() {
        const test::DroneFiles files(false);
        const test::Scratch folder;
        Desk desk;
        desk.drop({files.folder.path()});
        desk.goTo("100");
        desk.press(Qt::Key_M);
        desk.answer("look here");
        desk.session.setRange(TimeRange{droneTime(64), droneTime(192)});
        desk.press(Qt::Key_E, Qt::ControlModifier);
        desk.answer(textOfPath(folder / "clip.syncdb"));

        desk.window.open({textOfPath(folder / "clip.syncdb")});
        desk.settle();
        QCOMPARE(desk.session.loaded().marks.at(0).text, "look here");
        QCOMPARE(desk.session.tick(), Tick{100});
        QVERIFY(desk.session.match().ticks()->last <= Tick{195});
    }

    void exportsAChartAndACommand() {
        const test::Scratch folder;
        Desk desk;
        desk.drop({files_.folder.path()});
        desk.goTo("120");
        desk.trigger("Export a chart or its data…");
        desk.answer(textOfPath(folder / "rates.csv"));
        QVERIFY(
            QString::fromStdString(test::readFile(folder / "rates.csv")).contains("\nup,3,3.2\n"));
        desk.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        const QString command = QApplication::clipboard()->text();
        for (const char* part : {"syncscope open ", "--tick 120", "--client 4", "--entity 7"}) {
            QVERIFY2(command.contains(part), qPrintable(command));
        }
    }

    void exportsAReportOnTheSelectedRange() {
        const test::Scratch folder;
        Desk desk;
        desk.drop({files_.folder.path()});
        desk.session.setRange(TimeRange{timeAt(1), timeAt(4) - Micros(1)});
        desk.press(Qt::Key_R, Qt::ControlModifier);
        desk.answer(textOfPath(folder / "report.json"));
        const QJsonValue report =
            QJsonDocument::fromJson(
                QByteArray::fromStdString(test::readFile(folder / "report.json")))
                .object();
        // A second has 64 packets up, of 50 B each.
        QCOMPARE(report["clients"][0]["up"]["wire_bytes"].toInt(), 3 * 64 * 50);
    }

    void listsEveryKey() {
        Desk desk;
        QTest::keyClick(desk.window.windowHandle(), Qt::Key_Question);
        QStringList texts;
        for (const QLabel* label : desk.find("Keys").findChildren<QLabel*>()) {
            texts << label->text();
        }
        QVERIFY(texts.join('|').contains("Alt+Right|Forward a frame"));
    }

    void remembersAndResetsItsLayout() {
        const test::Scratch folder;
        QSettings settings(textOfPath(folder / "settings.ini"), QSettings::IniFormat);
        {
            Desk desk(&settings);
            desk.drop({files_.server});
            desk.find("Details").close();
            desk.press(Qt::Key_L, Qt::ControlModifier);
            desk.window.close();
        }
        applyTheme(darkTheme());
        Desk desk(&settings);
        QVERIFY(!theme().dark);
        desk.window.open(desk.window.recent().at(0));
        desk.settle();
        QVERIFY(desk.find("timeline").isVisible() && !desk.find("details").isVisible());
        desk.trigger("Reset the layout");
        QVERIFY(desk.find("details").isVisible());
        QVERIFY(desk.row("fields", 3).startsWith("x (m)"));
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
            {{files, "--entity", "-1"}, 2, "whole number"},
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

SYNCSCOPE_SUITE(HabitsTest)
#include "habits_test.moc"
