#pragma once

// Bytes on the wire, counted at the sender, over one-second windows of match time.

#include <syncscope/recorder/analysis/connected_time.hpp>
#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

#include <array>
#include <map>

namespace syncscope::recorder {

/// The parts of a packet, as coarse as a chart shows them.
enum class PartGroup : std::uint8_t {
    IpUdp,
    Protocol, ///< With padding.
    Acks,
    Intents,
    Events,
    Resends,
    State, ///< Fields, and the ids and flags of entities.
    Upload,
    Unattributed,
};

inline constexpr std::size_t kPartGroups = static_cast<std::size_t>(PartGroup::Unattributed) + 1;

/// For people, such as "IP and UDP".
std::string_view groupName(PartGroup group);

enum class WindowState : std::uint8_t {
    Whole,  ///< Connected and recorded throughout. Only these are samples of a rate.
    Edge,   ///< Connected for a part of it at most, as during a handshake.
    Broken, ///< Some of it was not recorded, or lies outside the range.
};

/// One second of a flow. Its bytes are also its rate in bytes a second.
struct Window {
    std::int64_t second = 0; ///< It starts at this second of match time.
    std::uint64_t bytes = 0;
    std::uint32_t packets = 0;
    WindowState state = WindowState::Edge;
    std::array<float, kPartGroups> groupBytes{}; ///< By PartGroup.

    [[nodiscard]] TimeRange range() const {
        const MatchTime start{std::chrono::seconds(second)};
        return {start, start + std::chrono::seconds(1) - Micros(1)};
    }
};

/// The packets of one client in one direction, or of all clients together.
struct Flow {
    /// kNoClient in a total, and for what the server sent to peers that never became clients.
    ClientId client = kNoClient;
    Direction direction = Direction::Down;
    /// Ascending. A second in which the client was not connected and sent nothing is left out.
    std::vector<Window> windows;
    std::map<std::uint32_t, std::uint64_t> packetSizes; ///< How many packets had each size.
    bool lowerBound = false;  ///< Some of it was counted at the receiver, so lost packets lack.
    bool payloadOnly = false; ///< Some of it was counted without IP and UDP headers.
};

/// A percentile is the smallest sample that at least that share of the samples do not exceed.
struct Spread {
    double mean = 0;
    double p50 = 0;
    double p95 = 0;
    double p99 = 0;
    double peak = 0;
};

/// Of samples given as how often each value occurred; nothing if there is none.
std::optional<Spread> spreadOf(const std::map<std::uint32_t, std::uint64_t>& histogram);
std::optional<Spread> spreadOf(std::vector<double> samples);

struct FlowStatistics {
    std::uint64_t packets = 0; ///< In all windows, whole or not.
    std::uint64_t bytes = 0;
    std::size_t wholeSeconds = 0;
    std::size_t brokenSeconds = 0;
    /// Bytes a second over the whole windows, if there is one. The peak is that of any window.
    std::optional<Spread> rate;
    double packetsPerSecond = 0; ///< The mean over the whole windows.
};

/// Over the windows that start within a range.
FlowStatistics statisticsOf(const Flow& flow, TimeRange range = kAllTime);

/// Where some of one direction's bytes went.
struct PartBytes {
    Direction direction = Direction::Down;
    PartGroup group = PartGroup::Unattributed;
    std::string name;        ///< Unique within a direction: "acks", "field tank.x", "event hit".
    std::uint64_t bytes = 0; ///< Rounded so that a direction's parts add up to its bytes.
    std::string kind;        ///< The entity kind of a part of the state.
};

/// The bytes of the packets sent down, by what they carried. They add up to the total.
struct SnapshotBytes {
    std::uint64_t full = 0;
    std::uint64_t delta = 0;
    std::uint64_t other = 0; ///< No snapshot, or none that was recorded.
};

struct Bandwidth {
    TimeRange range;
    std::vector<Flow> flows; ///< By ascending client, down before up.
    Flow down;               ///< All clients together: what the server sends.
    Flow up;
    std::vector<PartBytes> parts; ///< Down before up, and the largest first.
    std::optional<SnapshotBytes> snapshots;
    /// What reached the server from no known client. It is in no flow, as its sender may be.
    std::uint64_t strangerBytes = 0;
    /// Packets whose costs came to more than their size, and were scaled down to it.
    std::uint64_t overAttributed = 0;

    /// Null for a client without packets.
    [[nodiscard]] const Flow* find(ClientId client, Direction direction) const;
    [[nodiscard]] const Flow& total(Direction direction) const {
        return direction == Direction::Down ? down : up;
    }
};

struct BandwidthOptions {
    TimeRange range = kAllTime;
    std::vector<ClientId> clients; ///< Empty means all.
    bool splitSnapshots = false;   ///< Also reads the snapshots, for Bandwidth::snapshots.
    bool readAhead = false;        ///< Decodes on a second thread too.
    /// The match's connectedTimes(), which spares each of many short ranges a walk of all slices.
    const ConnectedTimes* connected = nullptr;
    Progress progress;
};

/// Reads the packets in the range once; call it off the GUI thread. Each packet counts once: at
/// its sender where that side recorded it, and else at its receiver, duplicates left out.
Bandwidth measureBandwidth(const Match& match, const BandwidthOptions& options = {});

} // namespace syncscope::recorder
