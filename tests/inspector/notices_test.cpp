#include "support/suite.hpp"
#include "views/timeline_view.hpp"
#include "window_driver.hpp"

#include "models/notices.hpp"

#include <QtWidgets>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::droneTime;

namespace {

/// The server cuts the client's rate at tick 64, cuts another client's at 140, and raises the first
/// at 192.
void recordRateDecisions(const std::filesystem::path& file) {
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    SideInfo info = DroneMatch::serverInfo();
    info.supplies = RecordSet::all();
    Tap& server = recorder.addSide(info);
    DroneMatch match(server, recorder.addSide(DroneMatch::clientInfo()));
    const auto decide = [&](std::int64_t tick, ClientId client, std::string_view topic,
                            double amount) {
        match.playUntil(tick);
        server.record(Notice{.time = Time(std::chrono::seconds(1)) + tick * DroneMatch::kTick,
                             .client = client,
                             .topic = topic,
                             .text = "Why.",
                             .amount = amount});
    };
    decide(64, DroneMatch::kClient, "rate-congested", 1500);
    decide(140, {9}, "rate-congested", 700);
    decide(192, DroneMatch::kClient, "rate-raised", 2500);
    match.playUntil(300);
}

} // namespace

class NoticesTest : public QObject {
    Q_OBJECT
private slots:
    void aClientsRateDecisionsAreInItsTimelineAndChart() {
        const test::Scratch folder;
        recordRateDecisions(folder / "limited.syncdb");
        test::WindowDriver ui;
        ui.drop({folder / "limited.syncdb"});
        ui.press(Qt::Key_F);

        auto& timeline = ui.find<TimelineView>("timeline");
        const QImage picture = timeline.grab().toImage();
        const auto colourAt = [&](double tick) {
            return picture.pixelColor(static_cast<int>(timeline.xOf(droneTime(tick))),
                                      timeline.rowBox(TimelineView::kNoticeRow).bottom() - 2);
        };
        QCOMPARE(colourAt(64), theme().warning);
        QCOMPARE(colourAt(140), theme().canvas);
        QCOMPARE(colourAt(192), theme().fine);
        QCOMPARE(describeNotices(ui.session.match(), DroneMatch::kClient,
                                 {droneTime(60), droneTime(150)}),
                 QStringList{"Server: rate-congested, 1.50 kB/s. Why."});

        ui.window.docks().charts().reveal(ChartKind::RateLimit);
        ui.settle();
        const auto& down = ui.find<ChartView>("Send rate limit").chart().series.at(0).points;
        QVERIFY(down.size() == 2 && down[0].y == 1.5 && down[1].y == 2.5);
    }
};

SYNCSCOPE_SUITE(NoticesTest)
#include "notices_test.moc"
