#pragma once

// The charts of a match: which series each has, and where their points come from.

#include "charts/chart.hpp"
#include "state/session.hpp"

#include <variant>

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
    ReplicationError,
    PredictionError,
    PresentationError,
    TickTime,
};

inline constexpr std::size_t kChartKinds = static_cast<std::size_t>(ChartKind::TickTime) + 1;

/// One slot of one entity as one client has it, whatever is selected later.
struct PinnedField {
    ClientId client;
    EntityId entity;
    std::string kind; ///< By name, as a file that is added may number these two anew.
    std::string slot;
    QString title;
    bool own = false;                  ///< The client predicts the entity.
    recorder::PerLayer<bool> layers{}; ///< Those that may have the slot.
};

/// One of the game's own counters.
struct GameCounter {
    std::string name;
    std::string unit;
};

using ChartSubject = std::variant<ChartKind, PinnedField, GameCounter>;

/// The note of a chart that lacks points as yet.
inline constexpr QStringView kStillReading = u"Reading…";

/// For a menu.
QString chartName(const ChartSubject& subject);

/// The chart of the session's view, client and entity, with the points that have been read so far.
/// The session announces Change::Series when `asker` should ask again.
Chart matchChart(Session& session, const ChartSubject& subject, const void* asker);

} // namespace syncscope::inspector
