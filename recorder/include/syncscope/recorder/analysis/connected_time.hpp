#pragma once

#include <syncscope/recorder/match.hpp>

#include <map>

namespace syncscope::recorder {

using ConnectedTimes = std::map<ClientId, std::vector<TimeRange>>;

/// When each client was connected, as ascending spans that do not touch. A connection lasts from
/// either side's connect record to the first disconnect, or to the end of what its side recorded. A
/// timeout after silence both ways, as when a machine slept, ends it at its last packet. In a game
/// that records no connects, it lasts from its first packet to its last.
ConnectedTimes connectedTimes(const Match& match);

/// The client that a side's record is about. A client may not know its id while it connects.
inline ClientId subjectOf(const Side& side, ClientId named) {
    return side.info.role == SideRole::Client ? side.info.client : named;
}

} // namespace syncscope::recorder
