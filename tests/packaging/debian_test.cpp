#include "packaging/workshop.hpp"
#include "support/paths.hpp"
#include "support/suite.hpp"

#include <QDir>

using namespace syncscope::test;

class DebianTest : public QObject {
    Q_OBJECT

    Workshop shop_;

    [[nodiscard]] QString package(const QString& name) const {
        return QDir(shop_.path(".")).entryList({name + "_*.deb"}).value(0);
    }

    [[nodiscard]] QString dependenciesOf(const QString& name) const {
        return shop_.run("dpkg-deb", {"--field", package(name), "Depends"});
    }

private slots:
    void initTestCase() {
        if (!QFile::exists("/etc/debian_version")) {
            QSKIP("Debian packages are made on Debian");
        }
        shop_.run("cpack", {"--config", QString::fromUtf8(buildFolder()) + "/CPackConfig.cmake",
                            "-B", shop_.path(".")});
    }

    void onlyTheInspectorNeedsQt() {
        QVERIFY(dependenciesOf("syncscope").contains("libsqlite3-0"));
        QVERIFY(!dependenciesOf("syncscope").contains("qt"));
        QVERIFY(dependenciesOf("libsyncscope-dev").contains("libcapnp-dev"));
        QVERIFY(!dependenciesOf("libsyncscope-dev").contains("qt"));
        QVERIFY(dependenciesOf("syncscope-inspector").contains("libqt6widgets6"));
    }

    void aPackageHoldsItsPart_data() {
        QTest::addColumn<QStringList>("files");
        QTest::newRow("syncscope") << QStringList{"usr/bin/syncscope\n", "/libsyncscope.so.1 "};
        QTest::newRow("libsyncscope-dev")
            << QStringList{"usr/include/syncscope/syncscope.h", "/libsyncscope_netcore.a",
                           "/SyncscopeConfig.cmake", "/pkgconfig/syncscope.pc"};
        QTest::newRow("syncscope-inspector") << QStringList{
            "usr/bin/syncscope-inspector", "applications/syncscope-inspector.desktop",
            "apps/syncscope.svg", "mime/packages/syncscope.xml"};
    }

    void aPackageHoldsItsPart() {
        QFETCH(QStringList, files);
        const QString contents =
            shop_.run("dpkg-deb", {"--contents", package(QTest::currentDataTag())});
        for (const QString& file : files) {
            QVERIFY2(contents.contains(file), qPrintable(file));
        }
    }
};

SYNCSCOPE_SUITE(DebianTest)
#include "debian_test.moc"
