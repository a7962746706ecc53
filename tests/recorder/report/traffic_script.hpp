#pragma once

// Small recordings whose figures can be worked out by hand.

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <algorithm>

namespace syncscope::test {

inline constexpr ClientId kAda{1};
inline constexpr ClientId kBo{2};

constexpr Time atMs(std::int64_t milliseconds) {
    return Time(std::chrono::milliseconds(milliseconds));
}

inline Description boatGame() {
    return {.name = "boats",
            .kinds = {{"boat", {{.name = "speed"}, {.name = "wake"}}}},
            .intents = {{"steer", {}}},
            .events = {{"splash", {}}}};
}

/// One side's records, which may be added in any order.
struct SideScript {
    explicit SideScript(ClientId client = kNoClient) {
        piece.info = {.matchId = "m1",
                      .role = client == kNoClient ? SideRole::Server : SideRole::Client,
                      .client = client,
                      .description = boatGame(),
                      .supplies = RecordSet::all(),
                      .buildLabel = "v1"};
        piece.startedUnix = std::chrono::seconds(1'700'000'000);
    }

    void connect(ClientId client, std::int64_t fromMs, std::int64_t untilMs, Epoch epoch = {},
                 std::string_view name = "Ada") {
        log.add(
            Connection{.time = atMs(fromMs), .client = client, .epoch = epoch, .playerName = name});
        log.add(Connection{atMs(untilMs), client, epoch, ConnectionChange::Disconnected});
    }

    void packet(std::int64_t ms, ClientId client, Direction direction, std::uint32_t bytes,
                Packet rest = {}) {
        const bool sends = (piece.info.role == SideRole::Server) == (direction == Direction::Down);
        rest.time = atMs(ms);
        rest.client = client;
        rest.direction = direction;
        rest.bytes = bytes;
        rest.fate = sends || rest.fate != Fate::Sent ? rest.fate : Fate::Accepted;
        log.add(rest);
    }

    recorder::Piece piece;
    RecordLog log;
};

inline std::filesystem::path writeSides(const std::filesystem::path& file,
                                        const std::vector<const SideScript*>& sides) {
    recorder::RecordingWriter writer(file, true);
    for (const SideScript* side : sides) {
        std::vector<Record> records = side->log.records();
        std::ranges::stable_sort(records, {}, timeOf);
        const std::size_t piece = writer.addPiece(side->piece);
        for (const Record& record : records) {
            writer.append(piece, record);
        }
    }
    writer.finish();
    return file;
}

struct Boats {
    std::uint32_t wakeBytes = 2;
    std::int64_t seconds = 10;
    std::string label = "v1";
    std::string matchId = "m1";
    std::string name = "Ada";
};

/// A server with two clients, and ten packets a second each way: 40 B up, and down 28 B of
/// headers, 20 B of speed and the wake.
inline std::filesystem::path writeBoats(const std::filesystem::path& file,
                                        const Boats& boats = {}) {
    SideScript server;
    server.piece.info.buildLabel = boats.label;
    server.piece.info.matchId = boats.matchId;
    const std::array costs{Cost{Part::IpUdp, 0, 0, 224}, Cost{Part::Field, 0, 0, 160},
                           Cost{Part::Field, 0, 1, 8 * static_cast<float>(boats.wakeBytes)}};
    for (const ClientId client : {kAda, kBo}) {
        server.connect(client, 0, 1000 * boats.seconds, {}, client == kAda ? boats.name : "Bo");
        for (std::int64_t ms = 50; ms < 1000 * boats.seconds; ms += 100) {
            server.packet(ms, client, Direction::Down, 48 + boats.wakeBytes, {.costs = costs});
            server.packet(ms, client, Direction::Up, 40);
        }
    }
    return writeSides(file, {&server});
}

/// Like writeBoats() for 20 s, but nothing of Ada's arrives in seconds 10 and 11, and in second 12
/// she is sent full snapshots of 900 B.
inline std::filesystem::path writeOutage(const std::filesystem::path& file,
                                         std::uint32_t wakeBytes) {
    SideScript server;
    for (const ClientId client : {kAda, kBo}) {
        server.connect(client, 0, 20'000, {}, client == kAda ? "Ada" : "Bo");
        for (std::int64_t n = 0; n < 200; ++n) {
            const bool full = client == kAda && n / 10 == 12;
            const std::uint32_t bytes = full ? 900 : 48 + wakeBytes;
            const std::array costs{Cost{Part::IpUdp, 0, 0, 224},
                                   Cost{Part::Field, 0, 1, 8 * static_cast<float>(bytes - 28)}};
            server.log.add(Snapshot{
                .time = atMs(100 * n + 50), .client = client, .tick = Tick{n}, .full = full});
            server.packet(100 * n + 50, client, Direction::Down, bytes,
                          {.snapshotTick = Tick{n}, .costs = costs});
            if (client == kBo || n < 100 || n >= 120) {
                server.packet(100 * n + 50, client, Direction::Up, 40, {.sequence = PacketSeq{n}});
            }
        }
    }
    return writeSides(file, {&server});
}

} // namespace syncscope::test
