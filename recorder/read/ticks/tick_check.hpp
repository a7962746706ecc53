#pragma once

#include "read/ticks/tick_plan.hpp"

namespace syncscope::recorder {

/// What a few slices show of a client that says it has the server's ticks.
struct TickCheck {
    bool countsOtherwise = false;
    /// Otherwise, by how much its ticks exceed those of its snapshots, if they do throughout: too
    /// little for a count of its own, or no more than stale state would explain.
    std::optional<std::int64_t> offset{};
};

/// For a client that is right, it reads two of its slices and the server's of the same time.
TickCheck checkTicks(const MatchParts& match, const Side& client);

/// The first, the last and a few between.
std::vector<std::size_t> fewOf(const std::vector<std::size_t>& slices);

} // namespace syncscope::recorder
