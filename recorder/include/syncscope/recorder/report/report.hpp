#pragma once

// The figures of a bandwidth report. Every form of it shows these.

#include <syncscope/recorder/analysis/bandwidth.hpp>
#include <syncscope/recorder/report/document.hpp>

namespace syncscope::recorder {

/// One direction of one client, or of several.
struct Traffic : FlowStatistics {
    std::optional<Spread> packetBytes;
    bool lowerBound = false;
    bool payloadOnly = false;
};

template <class T>
struct EachWay {
    T down;
    T up;

    T& operator[](Direction direction) { return direction == Direction::Down ? down : up; }
    const T& operator[](Direction direction) const {
        return direction == Direction::Down ? down : up;
    }
};

inline constexpr std::array kDirections{Direction::Down, Direction::Up};

struct ClientReport {
    ClientId id;
    std::string name;
    EachWay<Traffic> traffic;
};

/// How often each value occurred.
using Histogram = std::map<std::uint32_t, std::uint64_t>;

/// The seconds and packets of several clients taken together. Its size does not grow with them.
struct Pool {
    FlowStatistics sums;
    std::uint64_t wholePackets = 0;
    double peak = 0;
    Histogram rates;
    Histogram packetSizes;
    bool lowerBound = false;
    bool payloadOnly = false;

    void add(const Flow& flow);
    void add(const Pool& other);
    [[nodiscard]] Traffic traffic() const;
};

struct Report {
    std::string matchId;
    std::string game;
    std::string buildLabel;
    double tickRate = 0;
    std::map<std::string, std::string> settings;
    TimeRange range;
    std::optional<TickRange> ticks;
    bool complete = true;
    std::uint64_t droppedRecords = 0;
    std::vector<std::string> limits; ///< What limits the figures, a sentence each.

    std::vector<ClientReport> clients;
    EachWay<Pool> pools;
    EachWay<Traffic> perClient; ///< Over the pooled seconds of all clients.
    EachWay<Traffic> server;    ///< All that the server sends, and all that is sent to it.
    std::vector<PartBytes> parts;
    std::optional<SnapshotBytes> snapshots;

    /// The bytes' share of a direction, applied to its mean: bytes per client-second.
    [[nodiscard]] std::optional<double> rateOf(Direction direction, std::uint64_t bytes) const;
};

struct ReportOptions {
    TimeRange range = kAllTime;
    std::vector<ClientId> clients; ///< Empty means all.
    Progress progress;
};

Report buildReport(const Match& match, const ReportOptions& options = {});

Document toDocument(const Report& report);
std::string toJson(const Report& report);

} // namespace syncscope::recorder
