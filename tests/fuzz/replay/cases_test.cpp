#include "fuzz/target.hpp"
#include "support/paths.hpp"
#include "support/suite.hpp"

#include <QDir>

using namespace syncscope;

class CasesTest : public QObject {
    Q_OBJECT

    static const fuzz::Target& target() { return fuzz::targets().at(QTest::currentDataTag()); }

    static void addTargets() {
        QTest::addColumn<int>("unused");
        for (const auto& [name, target] : fuzz::targets()) {
            QTest::newRow(std::string(name).c_str()) << 0;
        }
    }

private slots:
    void aTargetTakesItsSeeds_data() { addTargets(); }

    void aTargetTakesItsSeeds() {
        const std::vector<std::string> seeds = target().seeds();
        QVERIFY(!seeds.empty());
        for (const std::string& seed : seeds) {
            QVERIFY(target().run(seed));
        }
    }

    void anInputThatShowedAFaultIsTakenOrRefused_data() { addTargets(); }

    void anInputThatShowedAFaultIsTakenOrRefused() {
        const QDir cases(QString::fromUtf8(test::sourceFolder()) + "/tests/fuzz/cases/" +
                         QTest::currentDataTag());
        for (const QFileInfo& file : cases.entryInfoList(QDir::Files)) {
            qInfo() << file.fileName();
            QVERIFY_THROWS_NO_EXCEPTION(
                fuzz::accepts(target(), test::readFile(file.filePath().toStdString())));
        }
    }
};

SYNCSCOPE_SUITE(CasesTest)
#include "cases_test.moc"
