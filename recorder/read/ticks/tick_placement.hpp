#pragma once

// Gives the server's ticks to sides that have none, or that count ticks of their own.

#include "read/match_parts.hpp"

namespace syncscope::recorder {

/// Numbers the states of a server that has times alone, and gives the match their rate. Call it
/// before any side is on the timeline.
void numberServerStates(MatchParts& match);

/// Places the clients that need it, and then their clocks. Every side must be on the timeline.
/// Returns the sides whose ticks it changed.
std::vector<SideId> placeClientTicks(MatchParts& match, SideId reference);

/// Whether a client's stored ticks may be held against another side's before they are placed.
inline bool claimsServerTicks(const MatchParts& match, const Side& client) {
    return client.info.tickSource == TickSource::Server &&
           (!match.server || match.sides[match.server->value].info.tickSource != TickSource::None);
}

} // namespace syncscope::recorder
