#include "support/program.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

class ReproOfferTest : public QObject {
    Q_OBJECT
private slots:
    void aFindingsMenuWritesWhatTheCommandDoes() {
        namespace test = syncscope::test;
        const test::Scratch folder;
        const auto path = [&](const char* name) {
            return QString::fromStdString((folder / name).string());
        };
        QCOMPARE(test::run("syncscope-c-game", {"--record", path("drones.syncdb"), "--seconds", "8",
                                                "--fault", "other-drag"})
                     .exitCode,
                 0);
        test::WindowDriver ui;
        ui.drop({folder / "drones.syncdb"});
        auto& list = ui.find<QListWidget>("findings");
        ui.click(*list.viewport(), list.visualItemRect(list.item(0)).center());
        QCOMPARE(list.contextMenuPolicy(), Qt::ActionsContextMenu);
        ui.trigger(list.actions().at(0)->text());
        ui.answer(path("repro.json"));

        const auto command =
            test::run("syncscope", {"repro", path("drones.syncdb"), "--finding", "1", "-o", "-"});
        QVERIFY(command.out.contains("rules-diverge"));
        QCOMPARE(QString::fromStdString(test::readFile(folder / "repro.json")), command.out);
    }
};

SYNCSCOPE_SUITE(ReproOfferTest)
#include "repro_test.moc"
