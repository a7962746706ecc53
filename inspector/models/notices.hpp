#pragma once

// The Notice records that concern a client: its own, and the server's about it or about all.

#include "models/chart_source.hpp"

#include <QStringList>

namespace syncscope::inspector {

/// A point for each; y is 1 for a cut in the send rate or a loss at the socket, and otherwise 0.
std::vector<ChartPoint> noticePoints(const Match& match, ClientId client, TimeRange range);

/// A line for each of the first few.
QStringList describeNotices(const Match& match, ClientId client, TimeRange span);

/// A stem for each new limit: the server sets the one down, and the client the one up.
ChartSource rateLimitSource(const Match& match, ClientId client);

} // namespace syncscope::inspector
