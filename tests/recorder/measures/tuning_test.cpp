#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;

class TuningTest : public QObject {
    Q_OBJECT

private slots:
    /// A cart goes 1 m a tick, and each state arrives at once. The client takes its transit for
    /// 60 ms, so even with no buffer it always has a state on either side of its render time.
    void aFixedBufferCountsEveryColumnFromTheClientsOwnEstimate() {
        const test::Scratch folder;
        const Field x{.name = "x", .unit = "m", .role = Role::PositionX};
        const Field y{.name = "y", .unit = "m", .role = Role::PositionY};
        SideInfo side{.matchId = "cart",
                      .role = SideRole::Server,
                      .description = {.name = "cart", .tickRate = 20, .kinds = {{"cart", {x, y}}}}};
        RecordingWriter writer(folder / "cart.syncdb");
        const std::size_t server = writer.addPiece({.info = side});
        side.role = SideRole::Client;
        side.client = {1};
        side.supplies = RecordSet::of({RecordKind::ReceivedState, RecordKind::Frame});
        side.settings["buffer"] = "100 ms";
        const std::size_t client = writer.addPiece({.info = side});
        const std::array<EntityRow, 1> rows{{{.id = {7}}}};
        for (int tick = 0; tick < 200; ++tick) {
            const Time time(tick * 50ms);
            const std::array values{Value::real(tick), Value::real(0)};
            writer.append(
                server, ServerState{.time = time, .tick = {tick}, .rows = rows, .values = values});
            writer.append(
                client,
                ReceivedState{
                    .time = time, .client = {1}, .tick = {tick}, .rows = rows, .values = values});
            Frame frame{.time = time + 25ms, .client = {1}, .rows = rows, .values = values};
            frame.renderTick = tick + (25.0 - 60 - 100) / 50;
            frame.bufferMode = BufferMode::Fixed;
            writer.append(client, frame);
        }
        writer.finish();
        const TuningPoint unbuffered =
            tune(Match::open(folder / "cart.syncdb"), {.longest = 0ms}).overall.points.at(0);
        QCOMPARE(unbuffered.starvedShare, 0.0);
        QVERIFY(unbuffered.interpolationError.value() < 1e-6);
    }
};

SYNCSCOPE_SUITE(TuningTest)
#include "tuning_test.moc"
