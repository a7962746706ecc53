#pragma once

// The charts of a match: which series each has, and where their points come from.

#include "charts/chart.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

enum class ChartKind : std::uint8_t {
    Bandwidth,
    DownByClient,
    UpByClient,
    DownByPart,
    UpByPart,
    Corrections,
    RoundTrip,
    Loss,
    Buffer,
    InterpolationError,
    Field,
    RateLimit,
};

inline constexpr std::size_t kChartKinds = static_cast<std::size_t>(ChartKind::RateLimit) + 1;

/// The note of a chart that lacks points as yet.
inline constexpr QStringView kStillReading = u"Reading…";

/// For a menu.
QString chartName(ChartKind kind);

/// The chart of the session's view, client and entity, with the points that have been read so far.
/// The session announces Change::Series when `asker` should ask again.
Chart matchChart(Session& session, ChartKind kind, const void* asker);

} // namespace syncscope::inspector
