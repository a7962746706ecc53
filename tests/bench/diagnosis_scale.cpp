// How the diagnosis' cost grows with the clients and with the length of a match.

#include "bench/bench.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <fmt/format.h>

namespace syncscope::bench {
namespace {

/// A server's side at 20 ticks a second. Each of its places gets a new client every 150 s.
/// Its packets are large and no ack is recorded, so each window's are searched for losses.
std::filesystem::path recordTurnover(std::uint32_t places, std::int64_t seconds) {
    constexpr std::int64_t kStay = 3000;
    const std::filesystem::path file =
        scratchFolder() / fmt::format("turnover-{}-{}.syncdb", places, seconds);
    const Layout walker{
        "walker", {{.name = "x", .role = Role::PositionX}, {.name = "y", .role = Role::PositionY}}};
    recorder::RecordingWriter writer(file);
    const std::size_t piece =
        writer.addPiece({.info = {.matchId = "turnover",
                                  .description = {.name = "walk", .kinds = {walker}},
                                  .supplies = RecordSet::all()}});
    std::vector<EntityRow> rows(places);
    std::vector<Value> values(2 * std::size_t{places});
    for (Tick tick; tick.value < 20 * seconds; ++tick) {
        const Time time(Micros(tick.value * 50'000));
        const IntentSeq input{tick.value % kStay};
        for (std::uint32_t place = 0; place < places; ++place) {
            const ClientId client{static_cast<std::uint32_t>(tick.value / kStay) * places + place};
            rows[place].id = {client.value};
            values[2 * std::size_t{place}] = Value::real(0.25 * static_cast<double>(input.value));
            if (input.value == 0) {
                writer.append(piece, Connection{.time = time, .client = client});
                writer.append(piece, Control{.time = time,
                                             .client = client,
                                             .fromTick = tick,
                                             .entities = {&rows[place].id, 1}});
            }
            writer.append(piece,
                          Intent{.time = time, .client = client, .sequence = input, .tick = tick});
            writer.append(
                piece,
                IntentApplied{.time = time, .client = client, .tick = tick, .sequence = input});
            writer.append(piece, Snapshot{.time = time,
                                          .client = client,
                                          .tick = tick,
                                          .full = true,
                                          .lastIntent = input});
            for (const Direction direction : {Direction::Up, Direction::Down}) {
                const bool down = direction == Direction::Down;
                writer.append(piece, Packet{.time = time,
                                            .client = client,
                                            .direction = direction,
                                            .sequence = PacketSeq{input.value},
                                            .bytes = down ? 900U : 60U,
                                            .fate = down ? Fate::Sent : Fate::Accepted});
            }
        }
        writer.append(piece, ServerState{time, tick, rows, values});
    }
    writer.finish();
    return file;
}

bool runDiagnosisScale(const Arguments& /*arguments*/) {
    constexpr double kMostTimes = 12;
    const auto costOf = [](std::uint32_t places, std::int64_t seconds) {
        const recorder::Match match = recorder::Match::open(recordTurnover(places, seconds));
        const double begun = processCpuSeconds();
        recorder::diagnose(match);
        const double cost = processCpuSeconds() - begun;
        fmt::print("{} clients, {} at a time, for {} s: {:.2f} s of CPU\n", match.clients().size(),
                   places, seconds, cost);
        return cost;
    };
    const double least = costOf(25, 300);
    const double wider = costOf(250, 300) / least;
    const double longer = costOf(25, 3000) / least;
    fmt::print("ten times the clients take {:.1f} times as long, and ten times the length {:.1f} "
               "(target: {})\n",
               wider, longer, kMostTimes);
    return std::max(wider, longer) <= kMostTimes;
}

} // namespace

SYNCSCOPE_BENCHMARK(diagnosis_scale, "how the time of the diagnosis grows with clients and length",
                    "", InAll::Yes, runDiagnosisScale)

} // namespace syncscope::bench
