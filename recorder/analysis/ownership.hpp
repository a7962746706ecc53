#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// The entities that a client's own inputs drive at a moment. Empty if no side says.
std::vector<EntityId> ownedBy(const Match& match, ClientId client, MatchTime time);

} // namespace syncscope::recorder
