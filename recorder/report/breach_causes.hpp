#pragma once

// Says why a figure is over its limit, in clauses that may be joined with semicolons.

#include "analysis/traffic_excess.hpp"

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

using Clauses = std::vector<std::string>;

/// What fills the seconds or packets that are above the query's level.
Clauses causesOfExcess(const Names& names, const Excess& excess, const ExcessQuery& query,
                       Carrier carrier);

/// What has grown since the baseline, if the mean rate's growth is at least half of `excess`.
Clauses causesOfGrowth(const Report& report, Direction direction, double excess);

} // namespace syncscope::recorder
