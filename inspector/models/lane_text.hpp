#pragma once

// What the timeline's tool tips say of a short span, a line each.

#include "state/session.hpp"

#include <QStringList>

namespace syncscope::inspector {

/// The selected client's packets, buffer, corrections and events.
QStringList describeSpan(const Session& session, TimeRange span);

/// Its replication and prediction errors that are beyond rounding.
QStringList describeErrors(const Session& session, TimeRange span);

} // namespace syncscope::inspector
