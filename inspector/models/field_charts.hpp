#pragma once

#include "models/chart_source.hpp"
#include "models/match_charts.hpp"

namespace syncscope::inspector {

/// Nothing unless the selected entity is there at the playhead.
std::optional<PinnedField> selectedField(const Session& session);

/// A series for each layer that is shown.
ChartSource fieldSource(const Session& session, const PinnedField& pinned);

} // namespace syncscope::inspector
