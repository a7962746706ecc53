#pragma once

// Which seconds of each flow are samples of its rate.

#include <syncscope/recorder/analysis/bandwidth.hpp>

#include <set>

namespace syncscope::recorder {

using FlowKey = std::pair<ClientId, Direction>;

inline std::int64_t secondOfTime(MatchTime time) {
    return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

inline bool isSender(const Side& side, Direction direction) {
    return (side.info.role == SideRole::Server) == (direction == Direction::Down);
}

/// Finds or makes a window.
Window& windowAt(std::vector<Window>& windows, std::int64_t second);

/// The sides at the two ends of a flow.
struct FlowEnds {
    FlowEnds(const Match& match, FlowKey flow);

    std::vector<SideId> senders;
    std::vector<SideId> receivers;
};

/// Whether one of these sides has all of a client's packets in a range.
bool hasAllPackets(const Match& match, std::span<const SideId> sides, TimeRange range,
                   ClientId client);

/// By flow, the seconds with arrivals that may or may not have been counted at their sender.
using DoubtfulSeconds = std::set<std::pair<FlowKey, std::int64_t>>;

/// Gives each second of each wanted connection in a range its empty window, with its state. Throws
/// an Error if they are far more than the records cover.
std::map<FlowKey, std::vector<Window>> layOutWindows(const Match& match,
                                                     const ConnectedTimes& connected,
                                                     const std::function<bool(ClientId)>& wanted,
                                                     TimeRange range,
                                                     const DoubtfulSeconds& doubtful);

/// A total's second is whole if one client's is, and no client's is broken.
void addToTotal(Flow& total, const Flow& flow);

} // namespace syncscope::recorder
