#include "packaging/workshop.hpp"
#include "support/paths.hpp"
#include "support/suite.hpp"

#include <QDir>
#include <QProcess>

using namespace syncscope::test;

class InstallTest : public QObject {
    Q_OBJECT

    Workshop shop_;

    [[nodiscard]] QString installed(const QString& name) const {
        return shop_.path("moved/" + name);
    }

private slots:
    /// The installed tree is then moved, so that no path in it can lead back to where it was.
    void initTestCase() {
        shop_.run("cmake", {"--install", buildFolder(), "--prefix", shop_.path("prefix")});
        shop_.run("mv", {"prefix", "moved"});
    }

    void itRecordsInspectsAndReports() {
        shop_.run(installed("bin/syncscope-moba"), {"match", "--seconds=3", "--record=m.syncdb"});
        QCOMPARE(shop_.ticksOf("m.syncdb"), 60);
        shop_.run(installed("bin/syncscope-c-game"), {"--seconds", "2", "--record", "c.syncdb"});
        QVERIFY(shop_.ticksOf("c.syncdb") > 0);

        shop_.run(installed("bin/syncscope"), {"open", "m.syncdb", "--screenshot", "m.png"});
        shop_.run(installed("bin/syncscope"), {"report", "m.syncdb", "-o", "m.pdf"});
        QVERIFY(readFile(shop_.path("m.png").toStdString()).starts_with("\x89PNG"));
        QVERIFY(readFile(shop_.path("m.pdf").toStdString()).starts_with("%PDF"));
    }

    void everyProgramHasAVersionAndHelpWithExamples() {
        const QFileInfoList programs = QDir(installed("bin")).entryInfoList(QDir::Files);
        QCOMPARE(programs.size(), 6);
        for (const QFileInfo& program : programs) {
            const QString version = shop_.run(program.filePath(), {"--version"});
            QVERIFY2(version.endsWith(" " SYNCSCOPE_VERSION "\n"), qPrintable(version));
            QVERIFY2(shop_.run(program.filePath(), {"--help"}).contains("Examples:"),
                     qPrintable(program.fileName()));
        }
    }

    void aProjectFindsThePackage() {
        shop_.buildAndPlayGame({"-DCMAKE_PREFIX_PATH=" + installed("")});
    }

    void aCProgramLinksThroughPkgConfig() {
        const QString file = shop_.run("find", {installed(""), "-name", "syncscope.pc"}).trimmed();
        const QString folder = shop_.run("pkg-config", {"--variable=libdir", file}).trimmed();
        shop_.run(
            "cc",
            QStringList{"-std=c99", "-Wall", "-Werror", "-o", "record-c",
                        sourcePath("samples/recording/record.c"), "-Wl,-rpath," + folder} +
                QProcess::splitCommand(shop_.run("pkg-config", {"--cflags", "--libs", file})));
        QFile::remove(shop_.path("ships.syncdb"));
        shop_.run(shop_.path("record-c"));
        QCOMPARE(shop_.ticksOf("ships.syncdb"), 500);
    }

    void theDesktopEntryIsValid() {
        QCOMPARE(shop_.run("desktop-file-validate",
                           {installed("share/applications/syncscope-inspector.desktop")}),
                 "");
    }
};

SYNCSCOPE_SUITE(InstallTest)
#include "install_test.moc"
