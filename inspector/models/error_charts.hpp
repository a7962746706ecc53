#pragma once

#include "models/chart_source.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

/// The selected client's position error over time: that of the worst entity, the stretches in which
/// anything is beyond rounding, and that of the selected entity.
ChartSource errorSource(const Session& session, recorder::ErrorType type);

} // namespace syncscope::inspector
