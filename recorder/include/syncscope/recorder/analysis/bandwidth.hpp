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

/// One second of a flow.
struct Window {
    std::int64_t second = 0; ///< It starts at this second of match time.
    std::uint64_t bytes = 0;
    std::uint32_t packets = 0;
    WindowState state = WindowState::Edge;
    std::array<float, kPartGroups> groupBytes{}; ///< By PartGroup.
    float fullSnapshotBytes = 0;                 ///< Only with BandwidthOptions::splitSnapshots.
    /// Of `bytes` and `packets`, those of uploads such as a clip. They are no part of play.
    std::uint64_t uploadBytes = 0;
    std::uint32_t uploadPackets = 0;
    /// In a total, the play of peers that never became clients.
    std::uint32_t nonClientPackets = 0;
    std::uint64_t nonClientBytes = 0; ///< In a total, those of peers that never became clients.

    [[nodiscard]] std::uint64_t playBytes() const { return bytes - uploadBytes - nonClientBytes; }
    /// What a whole window gives to a rate.
    [[nodiscard]] std::uint32_t ratePackets() const {
        return packets - uploadPackets - nonClientPackets;
    }

    [[nodiscard]] TimeRange range() const {
        const MatchTime start{std::chrono::seconds(second)};
        return {start, start + std::chrono::seconds(1) - Micros(1)};
    }
};

/// The packets of one client in one direction, or of all clients together.
struct Flow {
    /// kNoClient in a total, and for the server's traffic with peers that never became clients.
    ClientId client = kNoClient;
    Direction direction = Direction::Down;
    /// Ascending. A second in which the client was not connected and sent nothing is left out.
    std::vector<Window> windows;
    std::map<std::uint32_t, std::uint64_t> packetSizes; ///< Packets by size, without uploads.
    bool lowerBound = false;  ///< Its rates rest on the receiver's record, so lost packets lack.
    bool payloadOnly = false; ///< Some of it was counted without IP and UDP headers.
};

/// Whether a chart of rates may show a window. A part of a second would look like a dip, so it is
/// shown only where it is no lower than the whole seconds beside it.
bool showsRate(const Flow& flow, std::size_t window);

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
    /// Bytes of play a second over the whole windows, if there is one. The peak is of any window.
    std::optional<Spread> rate;
    double packetsPerSecond = 0;  ///< The mean over the whole windows.
    std::uint64_t wholeBytes = 0; ///< Of `bytes`, those that the rate counts.
    std::uint64_t uploadBytes = 0;
    std::uint64_t uploadPackets = 0;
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
    std::uint64_t wholeBytes = 0; ///< Of `bytes`, those that rates count.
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
    /// All clients together: what the server sends. Its rate is the sum of their whole seconds.
    Flow down;
    Flow up;
    std::vector<PartBytes> parts; ///< Down before up, and the largest first.
    std::optional<SnapshotBytes> snapshots;
    /// What reached the server from no known client, and is in no flow: the server refused it, or a
    /// client's own record may have it.
    std::uint64_t strangerBytes = 0;
    /// Packets whose costs came to more than their size, and were scaled down to it.
    std::uint64_t overAttributed = 0;
    std::optional<SnapshotBytes> wholeSnapshots; ///< Of `snapshots`, the bytes that rates count.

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
    /// If set, only the packets that it takes are counted.
    std::function<bool(ClientId, const Packet&, MatchTime)> only;
};

/// Reads the packets in the range once; call it off the GUI thread. Each packet counts once: at
/// its sender where that side recorded it, and else at its receiver, duplicates left out.
Bandwidth measureBandwidth(const Match& match, const BandwidthOptions& options = {});

} // namespace syncscope::recorder
