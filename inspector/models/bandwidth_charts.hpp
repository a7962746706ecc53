#pragma once

#include "models/chart_source.hpp"
#include "models/match_charts.hpp"

namespace syncscope::inspector {

/// One client's rates down and up.
ChartSource bandwidthSource(const LoadedMatch& loaded, ClientId client);
/// A series for each client. `client` decides only what the chart says of missing records.
ChartSource byClientSource(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                           Direction direction);
/// A series for each group of parts.
ChartSource byPartSource(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                         Direction direction);

} // namespace syncscope::inspector
