#pragma once

#include "read/match_parts.hpp"

namespace syncscope::recorder {

struct PathAlignment {
    Micros lag{}; ///< See lagOf().
    Micros uncertainty{};
};

/// The lag at which the entities in a client's first batches of one kind move as they did on the
/// server. It compares places and directions, so a client that drifts off is still lined up.
/// Nothing if too little moves, or no lag fits. It reads the server's states within `range`.
std::optional<PathAlignment> alignPaths(const MatchParts& match, const Side& client,
                                        RecordKind layer, TimeRange range, Micros guess);

} // namespace syncscope::recorder
