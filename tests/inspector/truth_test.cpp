// What the window shows is what its labels and findings say, also for a game that records little.

#include "desk.hpp"
#include "support/suite.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::Desk;
using test::DroneMatch;

namespace {

/// Leaves out snapshots and the frames' predicted tick, and perhaps reconciles.
struct SparseTap : Tap {
    SparseTap(Tap& tap, bool keepReconciles) : onward(tap), reconciles(keepReconciles) {}

    void record(const Record& each) noexcept override {
        if (const auto* frame = std::get_if<Frame>(&each)) {
            Frame untimed = *frame;
            untimed.predictedTick.reset();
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
    SparseTap client(recorder.addSide(DroneMatch::clientInfo()), reconciles);
    DroneMatch(server, client).playUntil(300);
    server.record(Mark{.time = Time(std::chrono::seconds(1)) + 303 * DroneMatch::kTick,
                       .client = DroneMatch::kClient,
                       .text = "closing"});
}

bool anyLabelSays(const Desk& desk, const QString& text) {
    return std::ranges::any_of(desk.window.findChildren<QLabel*>(),
                               [&](const QLabel* label) { return label->text() == text; });
}

} // namespace

class TruthTest : public QObject {
    Q_OBJECT
    test::Scratch folder_;
    std::filesystem::path sparse_ = folder_ / "sparse.syncdb";

private slots:
    void initTestCase() { recordSparsely(sparse_, true); }

    void aFrameWithoutATickFollowsThePredictionAndSaysSo() {
        Desk desk;
        desk.drop({sparse_});
        desk.goTo("120");
        desk.press(Qt::Key_T);
        // Tick 120 is predicted at 117, and the frame after that draws the drone at 119 / 8.
        QCOMPARE(desk.row("fields", 3), "x (m) | 15.0000 | 15.0000 | 15.0000 | 14.8750");
        QVERIFY(
            desk.window.arena().pane(0)->shot().callouts.back().detail.contains("not recorded"));
    }

    void reconcilesTellWhatIsPending() {
        Desk desk;
        desk.drop({sparse_});
        desk.goTo("120");
        QCOMPARE(desk.row("pending", 0), "#235 | 118 | 78.1 ms | thrust true");
    }

    void withoutAcksNothingIsCalledPending() {
        recordSparsely(folder_ / "unacked.syncdb", false);
        Desk desk;
        desk.drop({folder_ / "unacked.syncdb"});
        desk.goTo("120");
        QCOMPARE(desk.find<QTableView>("pending").model()->rowCount(), 0);
        QVERIFY(anyLabelSays(desk, "Pending intents: acks not recorded here"));
    }

    void theEndIsTheLastTick() {
        Desk desk;
        desk.drop({sparse_});
        QVERIFY(desk.session.match().range().last >= test::droneTime(302));
        desk.press(Qt::Key_End);
        QCOMPARE(desk.session.tick(), Tick{300});
        QCOMPARE(desk.window.arena().pane(0)->shot().remark, "");
    }

    void aPacketThatIsNoLongerListedIsClosed() {
        Desk desk;
        desk.drop({sparse_});
        desk.window.docks().raise("Packets");
        desk.settle();
        desk.find<QTableView>("packets").selectRow(0);
        desk.settle();
        const auto& contents = desk.find<QTreeWidget>("contents");
        QCOMPARE(contents.topLevelItem(0)->text(0), "Fate");
        desk.pick("fates", "Lost");
        QCOMPARE(contents.topLevelItem(0)->text(0), "Choose a packet");
    }

    /// The game that made this file said that its fault took effect at tick 61.
    void aDivergenceIsShownAtItsOwnTick() {
        const std::vector<std::filesystem::path> files{SYNCSCOPE_FIXTURES "/format1.syncdb"};
        Desk desk;
        desk.drop(files);
        const recorder::Finding finding = desk.session.diagnosis()->findings.at(0);
        const auto showsIt = [&] {
            QStringList rows;
            for (int row = 0; row < desk.find<QTableView>("fields").model()->rowCount(); ++row) {
                rows << desk.row("fields", row);
            }
            const auto values = QRegularExpression("gave (\\w+) = (\\S+) .*but (\\S+) ")
                                    .match(QString::fromStdString(finding.summary));
            const QString row =
                rows.filter(QRegularExpression('^' + values.captured(1) + ' ')).value(0);
            QCOMPARE(desk.session.tick(), Tick{61});
            QCOMPARE(desk.session.alignment(), Alignment::SameTick);
            QCOMPARE(desk.text("cause"), "rules-diverge · bug");
            QCOMPARE(row.section(" | ", 1, 1), values.captured(3));
            QCOMPARE(row.section(" | ", 3, 3).remove('!'), values.captured(2));
        };
        desk.press(Qt::Key_Home);
        auto& list = desk.find<QListWidget>("findings");
        list.setCurrentRow(-1);
        desk.click(*list.viewport(), list.visualItemRect(list.item(0)).center());
        showsIt();
        const MatchTime shown = desk.session.playhead();
        desk.press(Qt::Key_Period);
        QVERIFY(desk.session.playhead() > shown);

        desk.session.setAlignment(Alignment::SameMoment);
        desk.window.adopt(LoadedMatch::open(files), {finding.tick, finding.client, finding.entity});
        desk.settle();
        showsIt();
    }
};

SYNCSCOPE_SUITE(TruthTest)
#include "truth_test.moc"
