#pragma once

// The worst of each second, from the slices' summaries alone: it reads no record.

#include <syncscope/recorder/analysis/passages.hpp>

namespace syncscope::recorder {

/// What one slice of one side tells of a client.
struct Glance {
    TimeRange when;
    /// The worst that befell a packet on its way to this side; Unknown if none came. A duplicate
    /// counts as late here, and may stand in for a lost packet of the same second.
    Delivery delivery = Delivery::Unknown;
    Direction direction = Direction::Down; ///< Of those packets.
    bool sent = false;                     ///< This side sent packets the other way.
    std::uint32_t events = 0;              ///< That the client presented.
    std::uint32_t standIns = 0;
    std::optional<Micros> leastBufferDepth;
    std::optional<double> largestCorrection;
};

struct ClientOverview {
    ClientId client;
    std::vector<Glance> glances; ///< From both sides, by their start.
};

/// In the order of Match::clients().
std::vector<ClientOverview> overviewOf(const Match& match);

} // namespace syncscope::recorder
