#pragma once

#include "models/match_charts.hpp"
#include "models/recipe.hpp"

namespace syncscope::inspector {

/// One client's rates down and up.
Recipe bandwidthRecipe(const LoadedMatch& loaded, ClientId client);
/// A series for each client. `client` decides only what the chart says of missing records.
Recipe byClientRecipe(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                      Direction direction);
/// A series for each group of parts.
Recipe byPartRecipe(const LoadedMatch& loaded, ClientId client, ChartKind kind,
                    Direction direction);

} // namespace syncscope::inspector
