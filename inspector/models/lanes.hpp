#pragma once

// What the timeline's lanes hold, reduced to pixel columns.

#include "state/session.hpp"

namespace syncscope::inspector {

/// Ascending: a column shows the last of these that applies to any of its time.
enum class Tone : std::uint8_t { Empty, Unrecorded, Sent, Fine, Warning, Bad };

struct LaneCell {
    Tone tone = Tone::Empty;
    float height = 0; ///< From 0 to 1.

    friend auto operator<=>(const LaneCell&, const LaneCell&) = default;
};

/// A cell for each column of a span of time.
class Lane {
public:
    Lane(TimeRange view, int columns);

    /// Keeps the worse of the two in each column that `when` touches.
    void raise(TimeRange when, LaneCell cell);
    void raise(MatchTime when, LaneCell cell) { raise({when, when}, cell); }

    [[nodiscard]] const std::vector<LaneCell>& cells() const { return cells_; }

private:
    TimeRange view_;
    double columnsPerMicro_;
    std::vector<LaneCell> cells_;
};

struct ClientLanes {
    Lane down;
    Lane up;
    Lane buffer;
    Lane corrections;
    Lane events;
    Lane notices;
    Lane gaps;
};

/// The selected client's lanes. Zoomed out they come from the overview, and closer from records,
/// for which `asker` is told by Change::Series.
ClientLanes clientLanes(Session& session, int columns, const void* asker);

/// Adds the worst of all of a client's lanes.
void raiseWorst(Lane& lane, const recorder::ClientOverview& overview, TimeRange view);

/// What the selected client's records say of a short span, a line each.
QStringList describeSpan(const Session& session, TimeRange span);

} // namespace syncscope::inspector
