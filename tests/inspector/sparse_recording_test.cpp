// What the window shows is what its labels and findings say, also for a game that records little.

#include "models/lanes.hpp"
#include "support/suite.hpp"
#include "views/charts_panel.hpp"
#include "views/timeline_view.hpp"
#include "window_driver.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::WindowDriver;

namespace {

/// Leaves out snapshots and the frames' predicted tick and buffer depth, and perhaps reconciles.
struct SparseTap : Tap {
    SparseTap(Tap& tap, bool keepReconciles) : onward(tap), reconciles(keepReconciles) {}

    void record(const Record& each) noexcept override {
        if (const auto* frame = std::get_if<Frame>(&each)) {
            Frame untimed = *frame;
            untimed.predictedTick.reset();
            untimed.bufferDepth.reset();
            onward.record(untimed);
        } else if (!std::holds_alternative<Snapshot>(each) &&
                   (reconciles || !std::holds_alternative<Reconcile>(each))) {
            onward.record(each);
        }
    }

    Tap& onward;
    bool reconciles;
};

/// 300 ticks, and a mark three ticks after the last.
void recordSparsely(const std::filesystem::path& file, bool reconciles) {
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    Tap& server = recorder.addSide(DroneMatch::serverInfo());
    SideInfo info = DroneMatch::clientInfo();
    if (!reconciles) {
        info.supplies.bits &= ~RecordSet::of({RecordKind::Reconcile}).bits;
    }
    SparseTap client(recorder.addSide(info), reconciles);
    DroneMatch(server, client).playUntil(300);
    server.record(Mark{.time = Time(std::chrono::seconds(1)) + 303 * DroneMatch::kTick,
                       .client = DroneMatch::kClient,
                       .text = "closing"});
}

bool anyLabelSays(const WindowDriver& ui, const QString& text) {
    return std::ranges::any_of(ui.window.findChildren<QLabel*>(),
                               [&](const QLabel* label) { return label->text() == text; });
}

} // namespace

class SparseRecordingTest : public QObject {
    Q_OBJECT
    test::Scratch folder_;
    std::filesystem::path sparse_ = folder_ / "sparse.syncdb";

private slots:
    void initTestCase() { recordSparsely(sparse_, true); }

    void aFrameWithoutATickFollowsThePredictionAndSaysSo() {
        WindowDriver ui;
        ui.drop({sparse_});
        ui.goTo("120");
        ui.press(Qt::Key_T);
        // Tick 120 is predicted at 117, and the frame after that draws the drone at 119 / 8.
        QCOMPARE(ui.row("fields", 3), "x (m) | 15.0000 | 15.0000 | 15.0000 | 14.8750");
        QVERIFY(ui.window.arena().pane(0)->arenaFrame().callouts.back().detail.contains(
            "not recorded"));
    }

    void reconcilesTellWhatIsPending() {
        WindowDriver ui;
        ui.drop({sparse_});
        ui.goTo("120");
        QCOMPARE(ui.row("pending", 0), "#235 | 118 | 78.1 ms | thrust true");
    }

    void withoutAcksNothingIsCalledPending() {
        recordSparsely(folder_ / "unacked.syncdb", false);
        WindowDriver ui;
        ui.drop({folder_ / "unacked.syncdb"});
        ui.goTo("120");
        QCOMPARE(ui.find<QTableView>("pending").model()->rowCount(), 0);
        QVERIFY(anyLabelSays(ui, "Pending inputs: acks not recorded here"));
    }

    void withoutReconcilesThePredictionErrorIsChartedAndCounted() {
        recordSparsely(folder_ / "uncorrected.syncdb", false);
        WindowDriver ui;
        ui.drop({folder_ / "uncorrected.syncdb"});
        QVERIFY(ui.find("Prediction error").isVisible());
        QVERIFY(!ui.find("Correction magnitude").isVisible());
        QVERIFY2(ui.text("finding status").contains(QRegularExpression("show 1 misprediction\\b")),
                 qPrintable(ui.text("finding status")));
        ui.window.open({QString::fromStdString(sparse_.string())});
        ui.settle();
        QCOMPARE(ui.window.docks().charts().chosen(), ChartsPanel::kUsual);
    }

    void aBufferWithoutADepthIsHatchedAndTellsOfNoPackets() {
        WindowDriver ui;
        ui.drop({sparse_});
        const ClientLanes lanes = clientLanes(ui.session, 100, this);
        ui.session.series().forget(this);
        QCOMPARE(std::ranges::count(lanes.buffer.cells(), Tone::Unrecorded, &LaneCell::tone), 100);
        auto& timeline = ui.find<TimelineView>("timeline");
        const QPoint point = timeline.rowBox(TimelineView::kBufferRow).center();
        QHelpEvent help(QEvent::ToolTip, point, timeline.mapToGlobal(point));
        QApplication::sendEvent(&timeline, &help);
        QVERIFY2(QToolTip::text().contains("Hatched time was not recorded."),
                 qPrintable(QToolTip::text()));
        QToolTip::hideText();
    }

    void theBandwidthOfAStreamNamesNoUdpHeaders() {
        {
            recorder::Recorder recorder(folder_ / "stream.syncdb",
                                        {.queue = {.waitWhenFull = true}});
            SideInfo info = DroneMatch::clientInfo();
            info.transport = Transport::WebSocket;
            info.byteCounting = ByteCounting::Payload;
            Tap& server = recorder.addSide(DroneMatch::serverInfo());
            DroneMatch(server, recorder.addSide(info)).playUntil(100);
            info.transport = Transport::Udp;
            info.client = ClientId{5};
            recorder.addSide(info).record(Mark{.client = info.client});
        }
        WindowDriver ui;
        ui.drop({folder_ / "stream.syncdb"});
        ui.session.setClient(DroneMatch::kClient);
        ui.settle();
        QCOMPARE(ui.find<ChartView>("Bandwidth").chart().note,
                 "the messages alone, without framing, TCP and IP headers or resends");
    }

    void theEndIsTheLastTick() {
        WindowDriver ui;
        ui.drop({sparse_});
        QVERIFY(ui.session.match().range().last >= test::droneTime(302));
        ui.press(Qt::Key_End);
        QCOMPARE(ui.session.tick(), Tick{300});
        QCOMPARE(ui.window.arena().pane(0)->arenaFrame().remark, "");
    }

    void aPacketThatIsNoLongerListedIsClosed() {
        WindowDriver ui;
        ui.drop({sparse_});
        ui.window.docks().raise("Packets");
        ui.settle();
        ui.find<QTableView>("packets").selectRow(0);
        ui.settle();
        const auto& contents = ui.find<QTreeWidget>("contents");
        QCOMPARE(contents.topLevelItem(0)->text(0), "Fate");
        ui.pick("fates", "Lost");
        QCOMPARE(contents.topLevelItem(0)->text(0), "Choose a packet");
    }

    /// The game that made this file said that its fault took effect at tick 61.
    void aDivergenceIsShownAtItsOwnTick() {
        const std::vector<std::filesystem::path> files{
            test::sourceFile("tests/recorder/diagnosis/format1.syncdb")};
        WindowDriver ui;
        ui.drop(files);
        const recorder::Finding finding = ui.session.diagnosis()->findings.at(0);
        const auto showsIt = [&] {
            QStringList rows;
            for (int row = 0; row < ui.find<QTableView>("fields").model()->rowCount(); ++row) {
                rows << ui.row("fields", row);
            }
            const auto values = QRegularExpression("gave (\\w+) = (\\S+) .*but (\\S+) ")
                                    .match(QString::fromStdString(finding.summary));
            const QString row =
                rows.filter(QRegularExpression('^' + values.captured(1) + ' ')).value(0);
            QCOMPARE(ui.session.tick(), Tick{61});
            QCOMPARE(ui.session.alignment(), Alignment::SameTick);
            QCOMPARE(ui.text("cause"), "rules-diverge · bug");
            QCOMPARE(row.section(" | ", 1, 1), values.captured(3));
            QCOMPARE(row.section(" | ", 3, 3).remove('!'), values.captured(2));
        };
        ui.press(Qt::Key_Home);
        auto& list = ui.find<QListWidget>("findings");
        list.setCurrentRow(-1);
        ui.click(*list.viewport(), list.visualItemRect(list.item(0)).center());
        showsIt();
        const MatchTime shown = ui.session.playhead();
        ui.press(Qt::Key_Period);
        QVERIFY(ui.session.playhead() > shown);

        ui.session.setAlignment(Alignment::SameMoment);
        ui.window.adopt(LoadedMatch::open(files), {finding.tick, finding.client, finding.entity});
        ui.settle();
        showsIt();
    }
};

SYNCSCOPE_SUITE(SparseRecordingTest)
#include "sparse_recording_test.moc"
