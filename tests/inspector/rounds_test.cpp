#include "support/suite.hpp"
#include "window_driver.hpp"

#include "state/initial_view.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;

namespace {

/// Two rounds of 4 s at 10 Hz. Entity 1 is at x = tick in the first, and at 100 + tick in the
/// second, where a player makes a mark at tick 20.
void recordTwoMaps(const std::filesystem::path& file) {
    const Description game{.name = "maps",
                           .tickRate = 10,
                           .kinds = {{"dot",
                                      {{.name = "x", .role = Role::PositionX},
                                       {.name = "y", .role = Role::PositionY}}}}};
    recorder::RecordingWriter writer(file);
    writer.addPiece({.info = {.matchId = "m", .description = game, .supplies = RecordSet::all()}});
    for (std::int64_t step = 0; step < 80; ++step) {
        const Time now{std::chrono::milliseconds(100 * step)};
        const Tick tick{step % 40};
        if (step == 40) {
            writer.append(0, RoundStart{.time = now, .name = "harbour"});
        }
        const std::array rows{EntityRow{.id = {1}}};
        const std::array values{
            Value::real(static_cast<double>(tick.value + (step < 40 ? 0 : 100))), Value::real(0)};
        writer.append(0, ServerState{.time = now, .tick = tick, .rows = rows, .values = values});
        if (step == 60) {
            writer.append(0, Mark{.time = now, .text = "here"});
        }
    }
    writer.finish();
}

} // namespace

class RoundChooserTest : public QObject {
    Q_OBJECT
private slots:
    void theWindowShowsTheRoundOfThePlayhead() {
        const test::Scratch folder;
        recordTwoMaps(folder / "maps.syncdb");
        test::WindowDriver driver;
        const auto shownX = [&] {
            return driver.session.scene().layers[Layer::Server].find({1})->position->x;
        };
        driver.drop({folder / "maps.syncdb"});
        QCOMPARE(driver.find<QComboBox>("round").currentText(), "2: harbour");
        QCOMPARE(shownX(), 120.0);
        QVERIFY(commandForView(driver.session).contains(" --round 2 --tick 20"));

        driver.pick("round", "Round 1");
        driver.goTo("39");
        QCOMPARE(shownX(), 39.0);
        driver.press(Qt::Key_Right);
        QCOMPARE(driver.find<QComboBox>("round").currentText(), "2: harbour");
        QCOMPARE(shownX(), 100.0);

        driver.press(Qt::Key_Left, Qt::ControlModifier);
        QCOMPARE(shownX(), 0.0);
        driver.press(Qt::Key_B);
        QCOMPARE(shownX(), 120.0);
    }
};

SYNCSCOPE_SUITE(RoundChooserTest)
#include "rounds_test.moc"
