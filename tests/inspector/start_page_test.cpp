// Getting a match into the window without a terminal.

#include "app/demo.hpp"
#include "support/patience.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::kPatienceMs;
using test::WindowDriver;

namespace {

QString pathText(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// A pcap of raw IPv4: for four seconds, 10.0.0.2 and the server at 10.0.0.1:7777 each send ten
/// datagrams a second.
std::string smallCapture() {
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out << 0xa1b2c3d4U << quint16(2) << quint16(4) << 0U << 0U << 65535U << 101U;
    for (quint32 index = 0; index < 80; ++index) {
        const bool up = index % 2 == 0;
        out << 1000 + index / 20 << index % 20 * 50'000 << 32U << 32U;
        out << 0x45000020U << quint16(index) << quint16(0) << 0x40110000U;
        out << (up ? 0x0a000002U : 0x0a000001U) << (up ? 0x0a000001U : 0x0a000002U);
        out << quint16(up ? 50'123 : 7777) << quint16(up ? 7777 : 50'123) << quint16(12)
            << quint16(0) << index;
    }
    return bytes.toStdString();
}

void submitForm(WindowDriver& ui) {
    QTest::keyClick(&ui.find("Save as"), Qt::Key_Return);
    ui.settle();
}

} // namespace

class StartPageTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_{false};

private slots:
    void playsTheDemo() {
        if (!test::kHasQProcess) {
            QSKIP("this cannot run under ThreadSanitizer");
        }
        const test::Scratch cache;
        qputenv("XDG_CACHE_HOME", pathText(cache.path()).toUtf8());
        qputenv("PATH", QFileInfo(test::programPath("x")).path().toUtf8() + ':' + qgetenv("PATH"));
        WindowDriver ui;
        ui.window.loader().diagnoseOnlyNearby();
        QTest::mouseClick(&ui.find("Play the demo"), Qt::LeftButton);
        QCOMPARE(ui.text("activity"), "Bots are playing the demo match…");
        QTRY_VERIFY_WITH_TIMEOUT(ui.session.isOpen(), kPatienceMs);
        QCOMPARE(ui.session.match().clients().size(), 10U);
        QVERIFY(ui.session.match().complete());
        QCOMPARE(QDir(cache / "syncscope").entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList{"demo.syncdb"});
    }

    void withoutTheSampleGameItSaysWhereToGetIt() {
        WindowDriver ui;
        playDemo(ui.window, "syncscope-absent-game");
        QVERIFY(ui.text("banner").contains("It is in the package syncscope"));
    }

    void watchesAnEmptyFolderForSidesAndMatches() {
        const test::Scratch folder;
        WindowDriver ui;
        ui.click("Open or watch a folder…");
        ui.answer(pathText(folder.path()));
        QVERIFY(ui.text("activity").startsWith("Waiting for a recording"));

        std::filesystem::copy(files_.server, folder / "server.syncdb");
        QTRY_VERIFY_WITH_TIMEOUT(ui.session.isOpen(), kPatienceMs);
        ui.goTo("123");
        std::filesystem::copy(files_.client, folder / "client.syncdb");
        QTRY_COMPARE_WITH_TIMEOUT(ui.session.match().sides().size(), 2U, kPatienceMs);
        QCOMPARE(ui.session.tick(), Tick{123});

        const QString table = pathText(folder.write("t.csv", "tick,entity,x,y\n0,1,2,3\n"));
        test::run("syncscope", {"import", table, "--tick-rate", "20", "--match-id", "second", "-o",
                                pathText(folder / "next.syncdb")});
        QTRY_COMPARE_WITH_TIMEOUT(ui.session.match().id(), "second", kPatienceMs);
        ui.drop({files_.server});
        QCOMPARE(ui.window.folderWatch().folder(), "");
    }

    void importsATableWithWhatItDoesNotSay() {
        const test::Scratch folder;
        const auto table = folder.write(
            "positions.csv", "frame,entity,name,x,y\n0,1,Andr\xe9,1.5,2\n1,1,Andr\xe9,2.5,2\n");
        WindowDriver ui;
        ui.click("Import…");
        ui.answer(pathText(table));
        ui.find<QLineEdit>("Rename columns (--map)").setText("tick=frame");
        ui.find<QLineEdit>("Ticks a second (--tick-rate)").setText("30");
        submitForm(ui);
        QVERIFY2(ui.text("problem").contains("--encoding"), qPrintable(ui.text("problem")));
        QCOMPARE(ui.find("Import").focusWidget()->objectName(), "Encoding (--encoding)");
        QVERIFY(!std::filesystem::exists(folder / "positions.syncdb"));

        ui.find<QLineEdit>("Encoding (--encoding)").setText("windows-1252");
        ui.pick("Layer (--layer)", "Displayed");
        ui.find<QLineEdit>("Client (--client)").setText("3");
        submitForm(ui);
        QCOMPARE(ui.window.recent().value(0), QStringList{pathText(folder / "positions.syncdb")});
        QCOMPARE(ui.session.match().description().tickRate, 30.0);
        QCOMPARE(ui.session.client(), ClientId{3});
        ui.press(Qt::Key_Home);
        const auto& shown = ui.session.scene().layers[Layer::Displayed].entities;
        QCOMPARE(shown.at(0).position->x, 1.5);
        QVERIFY(entityText(ui.session.match(), shown[0]).contains("André"));
    }

    void aCaptureAsksForItsPortAndHasALayoutOfItsOwn() {
        const test::Scratch folder;
        QSettings settings(pathText(folder / "settings.ini"), QSettings::IniFormat);
        {
            WindowDriver ui(&settings);
            ui.drop({files_.server});
            ui.find("Timeline").close();
            ui.drop({folder.write("game.pcap", smallCapture())});
            QCOMPARE(ui.find<QLineEdit>("Server's port (--port)").text(), "7777");
            submitForm(ui);
            QCOMPARE(ui.session.match().clients().size(), 1U);
            QVERIFY(!ui.find("arena").isVisible() && !ui.find("Details").isVisible());
            QVERIFY(ui.find<QTableView>("packets").model()->rowCount() > 0);
            QVERIFY(ui.find("timeline").isVisible());
            QVERIFY(ui.find("Packets").width() + ui.find("Charts").width() > 1300);
            ui.find("Findings").close();
            ui.window.close();
        }
        WindowDriver ui(&settings);
        ui.drop({files_.server});
        QVERIFY(ui.find("arena").isVisible() && ui.find("arena").width() > 400);
        QVERIFY(ui.find("Details").isVisible() && ui.find("Findings").isVisible());
        QVERIFY(!ui.find("Timeline").isVisible());
        QCOMPARE(ui.window.docks().charts().chosen(), ChartsPanel::kUsual);
        ui.drop({folder / "game.syncdb"});
        QVERIFY(!ui.find("Findings").isVisible() && ui.find("Timeline").isVisible());
        ui.trigger("Reset the layout");
        QVERIFY(ui.find("Findings").isVisible() && !ui.find("arena").isVisible());
    }

    void openingSaysWhatItIsDoing() {
        WindowDriver ui;
        ui.window.open({pathText(files_.server)});
        QCOMPARE(ui.text("activity"), "Opening server.syncdb…");
        QVERIFY(ui.find("status").findChild<QProgressBar*>()->isVisible());
    }
};

SYNCSCOPE_SUITE(StartPageTest)
#include "start_page_test.moc"
