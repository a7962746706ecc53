#include "bench/bench.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/recorder/report/report.hpp>

#include <fmt/format.h>

namespace syncscope::bench {
namespace {

/// A server's side of 20 s, with 60 packets and acks a second for each client.
std::filesystem::path recordCrowd(std::uint32_t clients) {
    const std::filesystem::path file = scratchFolder() / fmt::format("crowd-{}.syncdb", clients);
    recorder::RecordingWriter writer(file);
    const std::size_t piece = writer.addPiece(
        {.info = {.matchId = "crowd",
                  .supplies = RecordSet::of({RecordKind::Packet, RecordKind::Ack})}});
    for (std::int64_t number = 1; number <= 1200; ++number) {
        const Time time(Micros(number * 16'667));
        for (ClientId client{1}; client.value <= clients; ++client.value) {
            Packet packet{
                .time = time, .client = client, .sequence = PacketSeq{number}, .bytes = 100};
            writer.append(piece, packet);
            packet.direction = Direction::Up;
            packet.fate = Fate::Accepted;
            writer.append(piece, packet);
            writer.append(
                piece, Ack{.time = time, .client = client, .ackedPacket = PacketSeq{number - 1}});
        }
    }
    writer.finish();
    return file;
}

bool runReportClients(const Arguments& /*arguments*/) {
    std::vector<double> seconds;
    for (const std::uint32_t clients : {25, 250}) {
        const recorder::Match match = recorder::Match::open(recordCrowd(clients));
        const double cpu = processCpuSeconds();
        const auto report = buildReport(match, {.depth = recorder::ReportDepth::Details});
        seconds.push_back(processCpuSeconds() - cpu);
        fmt::print("{} clients: {:.2f} s of CPU\n", report.clients.size(), seconds.back());
    }
    constexpr double kMostTimes = 20;
    fmt::print("ten times the clients take {:.1f} times as long (target: {})\n",
               seconds[1] / seconds[0], kMostTimes);
    return seconds[1] <= kMostTimes * seconds[0];
}

} // namespace

SYNCSCOPE_BENCHMARK(crowd, "how the time of a report grows with the number of clients", "",
                    InAll::Yes, runReportClients)

} // namespace syncscope::bench
