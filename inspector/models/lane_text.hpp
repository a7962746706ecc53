#pragma once

// What the timeline's tool tips say of a short span, a line each.

#include "state/session.hpp"

#include <QStringList>

namespace syncscope::inspector {

/// Each tells of one lane of the selected client, and is empty if that has nothing in the span.
QStringList describePackets(const Session& session, Direction direction, TimeRange span);
QStringList describeBuffer(const Session& session, TimeRange span);
QStringList describeCorrections(const Session& session, TimeRange span);
QStringList describeEvents(const Session& session, TimeRange span);

/// Its replication and prediction errors that are beyond rounding.
QStringList describeErrors(const Session& session, TimeRange span);

} // namespace syncscope::inspector
