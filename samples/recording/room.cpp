// The client of a WebSocket game that knows its players by strings, and has no tick on the wire.

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/error.hpp>
#include <syncscope/schema/namer.hpp>

#include <array>
#include <cstdio>

using namespace syncscope;

namespace {

void play(Tap& tap) {
    Namer namer(tap);
    Time now;
    const ClientId me = namer.client(now, "xK3_a"); // The handshake has told it.
    tap.record(Connection{.time = now, .client = me});
    tap.record(RoundStart{.time = now, .name = "docks"});

    for (int patch = 1; patch <= 100; ++patch) {
        now += Micros(50'000);
        tap.record(Packet{.time = now, .client = me, .bytes = 19, .fate = Fate::Accepted});
        tap.record(Snapshot{
            .time = now, .client = me, .tick = {patch}, .outcome = SnapshotOutcome::Applied});
        const std::array rows{EntityRow{.id = namer.entity(now, "xK3_a")}};
        const std::array values{Value::real(patch), Value::real(5),
                                patch < 50 ? Value::absent() : namer.text(now, "fez")};
        tap.record(ReceivedState{
            .time = now, .client = me, .tick = {patch}, .rows = rows, .values = values});
        tap.record(Packet{.time = now, .client = me, .direction = Direction::Up, .bytes = 7});
    }
    tap.record(LogLine{.time = now, .level = LogLevel::Warning, .text = "no path to the exit"});
    tap.record(CounterSample{.time = now, .name = "heap", .value = 41.5, .unit = "MB"});
}

} // namespace

int main() try {
    const Layout player{"player",
                        {{.name = "x", .step = 1, .role = Role::PositionX, .ownerStep = 0},
                         {.name = "y", .step = 1, .role = Role::PositionY, .ownerStep = 0},
                         {.name = "hat", .type = FieldType::Text}},
                        {.type = ShapeType::Sphere, .radius = 16}};
    recorder::Recorder recorder("room.syncdb");
    play(recorder.addSide(
        {.matchId = "room-7",
         .role = SideRole::Client,
         .client = kNoClient,
         .description = {.name = "room", .tickRate = 20, .kinds = {player}},
         .supplies = RecordSet::of({RecordKind::Connection, RecordKind::Packet,
                                    RecordKind::Snapshot, RecordKind::ReceivedState}),
         .transport = Transport::WebSocket,
         .tickSource = TickSource::Own}));
    return recorder.finish().failing ? 1 : 0;
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
