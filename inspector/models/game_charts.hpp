#pragma once

// Charts of what the game says of itself.

#include "models/chart_source.hpp"
#include "models/match_charts.hpp"

namespace syncscope::inspector {

/// How long the server worked on each tick, against the time that it has for one.
ChartSource tickTimeSource(const Match& match);

inline constexpr std::size_t kMostCountersListed = 200;

/// By name; the first kMostCountersListed that occur. It reads every sample. Throws Cancelled.
std::vector<GameCounter> countersOf(const Match& match, const recorder::Progress& progress = {});

/// A series each for the server's own samples, its samples for a client, and that client's own.
ChartSource counterSource(ClientId client, const GameCounter& counter);

} // namespace syncscope::inspector
