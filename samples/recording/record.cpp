#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/error.hpp>

#include <array>
#include <cstdio>

using namespace syncscope;

int main() try {
    const Layout ship{"ship",
                      {{.name = "x", .unit = "m", .step = 0.01, .role = Role::PositionX},
                       {.name = "y", .unit = "m", .step = 0.01, .role = Role::PositionY}}};
    recorder::Recorder recorder("ships.syncdb");
    Tap& tap = recorder.addSide(
        {.matchId = "match-42",
         .description = {.name = "ships", .tickRate = 50, .kinds = {ship}},
         .supplies = RecordSet::of({RecordKind::Packet, RecordKind::ServerState})});

    for (int tick = 1; tick <= 500; ++tick) {
        const Time now(Micros(tick * 20'000)); // In a game, its monotonic clock.
        const std::array rows{EntityRow{.id = {1}}};
        const std::array values{Value::real(0.1 * tick), Value::real(5)};
        tap.record(ServerState{.time = now, .tick = {tick}, .rows = rows, .values = values});
        tap.record(Packet{.time = now, .client = {1}, .sequence = PacketSeq{tick}, .bytes = 72});
    }
    return recorder.finish().failing ? 1 : 0;
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
