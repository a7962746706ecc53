// A desync report for a game of another shape, taken to its cause by key and mouse.

#include "support/suite.hpp"
#include "views/sequence_diagram.hpp"
#include "views/timeline_view.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::droneTime;

namespace {

enum FieldRow : std::uint8_t { kTickRow, kFromRow, kErrorRow, kXRow, kYRow, kZRow, kFuelRow };

QPoint onRow(const TimelineView& timeline, int row, double tick) {
    return {static_cast<int>(timeline.xOf(droneTime(tick))), timeline.rowBox(row).bottom() - 2};
}

QStringList outlineOf(const QTreeWidget& tree) {
    QStringList lines;
    for (QTreeWidgetItemIterator each(const_cast<QTreeWidget*>(&tree)); *each != nullptr; ++each) {
        lines << (*each)->text(0) + ": " + (*each)->text(1);
    }
    return lines;
}

} // namespace

class InvestigationTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_;
    std::optional<test::WindowDriver> ui_;

private slots:
    void init() {
        ui_.emplace();
        ui_->drop({files_.server, files_.client});
    }

    void cleanup() { ui_.reset(); }

    void opensAtThePlayersMark() {
        QCOMPARE(ui_->text("clock"), "0:03.594 tick 230");
        QCOMPARE(ui_->find<QComboBox>("client").currentText(), "Client 4 · <b>Ada</b>");
        QCOMPARE(ui_->find<QToolButton>("entity").text(), "drone 7");
        QVERIFY(ui_->text("about").startsWith("drones · 64 Hz · 1 client"));
        QCOMPARE(ui_->text("banner"), "");
        QCOMPARE(ui_->text("cause"), "Mark");
        QCOMPARE(ui_->find<QToolButton>("link 1").text(), "server-effect · expected");
        QCOMPARE(ui_->window.size(), QSize(1366, 768));
    }

    void showsTheFourLayersSideBySide() {
        ui_->goTo("120");
        QCOMPARE(ui_->row("fields", kTickRow), "Tick | 120 | 117 | 123 | 122");
        QCOMPARE(ui_->row("fields", kXRow), "x (m) | 15.0000 | 14.6250 | 15.3750 | 15.2500");
        QCOMPARE(ui_->row("fields", kFuelRow), "fuel (l) | 55 | 55 | – | 55");
        QCOMPARE(ui_->row("pending", 0), "#235 | 118 | 78.1 ms | thrust true");
        ui_->press(Qt::Key_T);
        QCOMPARE(ui_->row("fields", kXRow), "x (m) | 15.0000 | 15.0000 | 15.0000 | 15.0000");
    }

    void stepsByTicksAndFrames() {
        ui_->press(Qt::Key_Right);
        ui_->press(Qt::Key_Left, Qt::ShiftModifier);
        QCOMPARE(ui_->session.playhead(), droneTime(221));
        ui_->press(Qt::Key_Right, Qt::AltModifier);
        QCOMPARE(ui_->row("fields", kTickRow), "Tick | 221 | 219 | 224 | 223.50");
        ui_->click("Back a frame");
        ui_->press(Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(ui_->row("fields", kTickRow), "Tick | 220 | 216 | 223 | 222.50");
    }

    void seesThePositionsPartAtTheCorrection() {
        ui_->press(Qt::Key_Comma);
        QCOMPARE(ui_->session.playhead(), droneTime(203));
        QCOMPARE(ui_->row("fields", kZRow), "z (m) | -2.5000 | -2.5000 | -2.5000 | -4.0000!");

        // The ground is X-Z: the screen is two ticks to the right of the server, and 1.5 m below.
        ArenaView& pane = *ui_->window.arena().pane(0);
        const double metre = ui_->window.arena().camera().pixelsPerUnit(pane.size());
        const QPointF server = pane.markerOf(Layer::Server, DroneMatch::kOwn).value();
        QCOMPARE(*pane.markerOf(Layer::Displayed, DroneMatch::kOwn) - server,
                 QPointF(0.25, 1.5) * metre);
        QCOMPARE(*pane.markerOf(Layer::Predicted, DroneMatch::kOwn) - server,
                 QPointF(0.375, 0) * metre);
        const QImage picture = pane.grab().toImage();
        for (const Layer layer : kLayers) {
            QCOMPARE(picture.pixelColor(pane.markerOf(layer, DroneMatch::kOwn)->toPoint()),
                     theme().layers[layer]);
        }
        ui_->pick("plane", "X–Y");
        QCOMPARE(pane.markerOf(Layer::Displayed, DroneMatch::kOwn)->y(),
                 pane.markerOf(Layer::Server, DroneMatch::kOwn)->y());
        ui_->click("Predicted");
        QVERIFY(!pane.markerOf(Layer::Predicted, DroneMatch::kOwn));
    }

    void readsWhy() {
        ui_->press(Qt::Key_Comma);
        QCOMPARE(ui_->text("cause"), "server-effect · expected");
        QVERIFY2(ui_->text("summary").contains("gust"), qPrintable(ui_->text("summary")));
        const auto& corrections = ui_->find<ChartView>("Correction magnitude");
        QCOMPARE(corrections.chart().series.at(0).name, "server-effect");
        QCOMPARE(corrections.readings().at(0), "1.50");

        auto& chain = ui_->find<SequenceDiagram>("chain");
        const auto arrived = std::ranges::find(chain.steps(), "Arrived", &SequenceStep::title);
        QVERIFY(arrived != chain.steps().end());
        QCOMPARE(arrived->side, SideRole::Server);
        QCOMPARE(arrived->time - chain.steps().at(arrived->sentFrom.value()).time,
                 2 * DroneMatch::kTick);
        ui_->click(chain, chain.stepBox(arrived - chain.steps().begin()).center());
        QCOMPARE(ui_->session.playhead(), arrived->time);
    }

    void choosingAFindingGoesThere() {
        ui_->press(Qt::Key_Home);
        ui_->press(Qt::Key_F);
        ui_->pick("finding scope", "Expected");
        auto& list = ui_->find<QListWidget>("findings");
        QCOMPARE(list.count(), 1);
        ui_->click(*list.viewport(), list.visualItemRect(list.item(0)).center());
        QVERIFY(std::abs(ui_->session.tick() - Tick{DroneMatch::kPushTick}) <= 3);
        QCOMPARE(ui_->session.entity(), DroneMatch::kOwn);
        QTest::keyClicks(&ui_->find("finding search"), "nothing of the kind");
        QCOMPARE(list.count(), 0);
    }

    void jumpsToTheNextDifferenceBeyondTheTolerance() {
        ui_->click("Map");
        ArenaView& pane = *ui_->window.arena().pane(0);
        ui_->click(pane, pane.markerOf(Layer::Server, DroneMatch::kOther)->toPoint());
        QCOMPARE(ui_->find<QToolButton>("entity").text(), "drone 9");
        ui_->press(Qt::Key_N);
        QCOMPARE(ui_->row("fields", kTickRow).section(" | ", -1), "400");
        QCOMPARE(ui_->row("fields", kYRow), "y (m) | 3.0000 | 3.0000 | – | 3.2500!");
        ui_->find<QDoubleSpinBox>("tolerance").setValue(40);
        ui_->settle();
        QCOMPARE(ui_->row("fields", kYRow), "y (m) | 3.0000 | 3.0000 | – | 3.2500");
    }

    void opensAJudgedActionThreeWays() {
        ui_->press(Qt::Key_J);
        QCOMPARE(ui_->session.tick(), Tick{DroneMatch::kShotTick});
        QVERIFY(ui_->text("verdict").startsWith("Hit"));
        const ArenaView& rewind = *ui_->window.arena().pane(2);
        QVERIFY(rewind.isVisible());
        QCOMPARE(rewind.arenaFrame().callouts.at(0).position.x, 20 - 341.0 / 32);
        QCOMPARE(rewind.arenaFrame().callouts.at(1).position.x, 20 - 350.0 / 32);
        QCOMPARE(ui_->window.arena().pane(0)->arenaFrame().callouts.at(1).position.x,
                 20 - 341.0 / 32);
        ui_->press(Qt::Key_Escape);
        QVERIFY(!rewind.isVisible());
    }

    void theTimelineScrubsZoomsAndKeepsItsSpikes() {
        auto& timeline = ui_->find<TimelineView>("timeline");
        ui_->press(Qt::Key_F);
        const QImage picture = timeline.grab().toImage();
        QCOMPARE(picture.pixelColor(onRow(timeline, TimelineView::kDownRow, 300)),
                 theme().series(4));
        QCOMPARE(picture.pixelColor(onRow(timeline, TimelineView::kBufferRow, 304)),
                 theme().series(4));
        QCOMPARE(picture.pixelColor(onRow(timeline, TimelineView::kCorrectionRow, 203)),
                 theme().fine);

        const QPoint target(static_cast<int>(timeline.xOf(droneTime(500))),
                            timeline.rulerBox().center().y());
        ui_->drag(timeline, target - QPoint(100, 0), target);
        QVERIFY(std::abs(ui_->session.tick() - Tick{500}) <= 2);
        const MatchTime under = timeline.timeOfX(target.x());
        ui_->wheel(timeline, target, 40);
        QVERIFY(ui_->session.view().last - ui_->session.view().first < DroneMatch::kTick / 2);
        QVERIFY(std::abs(timeline.xOf(under) - target.x()) < 1);
        const MatchTime before = ui_->session.view().first;
        ui_->press(Qt::Key_D);
        QVERIFY(ui_->session.view().first > before);
    }

    void chartsReadSeekAndMeasure() {
        auto& chart = ui_->find<ChartView>("Bandwidth");
        const auto at = [&](double seconds) {
            return QPoint(static_cast<int>(chart.xOf(timeAt(seconds))),
                          chart.timeArea().center().y());
        };
        // A second has 64 packets up, and 21 or 22 down.
        ui_->hover(chart, at(3.5));
        QCOMPARE(chart.readings(), (std::vector<QString>{"2.20", "3.20"}));
        ui_->click(chart, at(2.5));
        QVERIFY(std::abs(ui_->session.tick() - Tick{160}) <= 2);
        ui_->drag(chart, at(0.9), at(3.9));
        QCOMPARE(chart.statistics().at(0), "down: mean 2.13 · p99 2.20 · 2.10 to 2.20 kB/s · n 3");
        ui_->wheel(chart, at(2.5), 5);
        QVERIFY(chart.statistics().at(0).contains("only the part in view"));
    }

    /// Views repaint only what has changed, and grab() paints all.
    void theScreenIsNeverStale() {
        const auto isFresh = [&] {
            QWidget& window = ui_->window;
            ui_->settle();
            const QImage screen = window.screen()->grabWindow(window.winId()).toImage();
            const QImage painted = window.grab().toImage().convertToFormat(screen.format());
            return std::ranges::all_of(
                std::array{"Bandwidth", "Correction magnitude", "timeline", "status"},
                [&](const char* name) {
                    const QWidget& view = ui_->find(name);
                    const QRect box(view.mapTo(&window, QPoint()), view.size());
                    return screen.copy(box) == painted.copy(box);
                });
        };
        auto& chart = ui_->find<ChartView>("Bandwidth");
        const QPoint middle = chart.timeArea().center();
        ui_->press(Qt::Key_Right, Qt::ShiftModifier);
        QVERIFY(isFresh());
        ui_->hover(chart, middle + QPoint(40, 0));
        QVERIFY(isFresh());
        ui_->drag(chart, middle - QPoint(90, 0), middle);
        QVERIFY(isFresh());
        ui_->press(Qt::Key_Escape);
        QVERIFY(isFresh());
    }

    void chartsAnyField() {
        auto& table = ui_->find<QTableView>("fields");
        const QPoint cell = table.visualRect(table.model()->index(kZRow, 0)).center();
        ui_->click(*table.viewport(), cell);
        QTest::mouseDClick(table.viewport(), Qt::LeftButton, {}, cell);
        ui_->settle();
        const auto& chart = ui_->find<ChartView>("Field of the selected entity");
        QCOMPARE(chart.chart().title, "drone 7: z");
        QCOMPARE(chart.readings(), std::vector<QString>(4, "-2.50"));
    }

    void opensTheLostPacket() {
        ui_->window.docks().raise("Packets");
        ui_->pick("scope", "Whole match");
        ui_->pick("fates", "Lost");
        auto& table = ui_->find<QTableView>("packets");
        QCOMPARE(table.model()->rowCount(), 1);
        QCOMPARE(ui_->row("packets", 0), "0:04.688 | ↓ 100 | 100 B | lost");
        ui_->click(*table.viewport(), table.visualRect(table.model()->index(0, 0)).center());
        QCOMPARE(ui_->session.tick(), Tick{DroneMatch::kLostSnapshot});
        QCOMPARE(
            outlineOf(ui_->find<QTreeWidget>("contents")),
            (QStringList{"Fate: lost", "Snapshot: tick 300", "Baseline: none: full",
                         "Last input: 600", "Cost: 800 bits", "unattributed: 520 bits",
                         "IP and UDP: 224 bits", "drone: 56 bits", "x: 40 bits", "z: 16 bits"}));
        ui_->pick("other client", "Client 4");
        QVERIFY(ui_->window.arena().pane(1)->isVisible());
        QCOMPARE(table.currentIndex().row(), 0);
    }

    void chartsTheBufferWhatIf() {
        ui_->window.docks().raise("Buffer what-if");
        ui_->settle();
        QCOMPARE(ui_->window.docks().whatIf().chart().series.size(), 2U);
        const ChartSeries& starved = ui_->window.docks().whatIf().chart().series.at(0);
        QVERIFY(starved.points.front().y > 50);
        QCOMPARE(starved.points.back().y, 0.0);
    }
};

SYNCSCOPE_SUITE(InvestigationTest)
#include "investigation_test.moc"
