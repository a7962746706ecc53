#include "recorder/convert/named_match.hpp"
#include "state/initial_view.hpp"
#include "support/suite.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::NamedMatch;

class NamedMatchTest : public QObject {
    Q_OBJECT

    test::Scratch folder_;
    std::filesystem::path file_ = folder_ / "named.syncdb";

private slots:
    void initTestCase() { NamedMatch::write(file_); }

    void theCommandLineChoosesByName() {
        const Match match = Match::open(file_);
        const StartPosition place =
            startPositionIn(match, {.client = NamedMatch::kClients[1], .entity = "hero xQ"});
        QCOMPARE(place.client->value, 0xeb630ffaU);
        QCOMPARE(match.names().of(*place.entity), "hero xQ");
    }

    void entitiesAndClientsAreFoundAndShownByName() {
        test::WindowDriver driver;
        driver.drop({file_});
        const auto search = [&](const QString& text) {
            driver.press(Qt::Key_K, Qt::ControlModifier);
            driver.answer(text);
            return driver.find<QToolButton>("entity").text();
        };
        QCOMPARE(search("yorick"), "pilot 76561198000000042 (=Yorick)");
        QCOMPARE(search("hero xQ"), "pilot hero xQ (Zelda)");
        search(NamedMatch::kClients[0]);
        QVERIFY(commandForView(driver.session)
                    .endsWith(" --client='-o'\\''Neil, <b>' --entity 'hero xQ' --mode moment"));
    }
};

SYNCSCOPE_SUITE(NamedMatchTest)
#include "named_match_test.moc"
