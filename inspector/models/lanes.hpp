#pragma once

// What the timeline's lanes hold, reduced to pixel columns.

#include "state/nearby_findings.hpp"

namespace syncscope::inspector {

/// Ascending: a column shows the last of these that applies to any of its time. Trouble is what any
/// network brings. Warning is worth a look, and Bad is a bug.
enum class Tone : std::uint8_t { Empty, Unrecorded, Sent, Fine, Trouble, Warning, Bad };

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
    void raiseColumn(std::size_t column, LaneCell cell) {
        cells_[column] = std::max(cells_[column], cell);
    }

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
    Lane errors; ///< Read only while `detailed`.
    Lane events;
    Lane notices;
    Lane gaps;
    bool detailed = false; ///< The view is close enough for single records.
};

/// The selected client's lanes. Zoomed out they come from the overview, and closer from records,
/// for which `asker` is told by Change::Series.
ClientLanes clientLanes(Session& session, int columns, const void* asker);

/// Adds the episodes of a client, or with kNoClient those of the server alone.
void raiseEpisodes(Lane& lane, std::span<const Episode> episodes, ClientId client);

/// Adds when a client played, a little higher where it had a loss, a correction or a dry buffer.
void raiseActivity(Lane& lane, const recorder::ClientOverview& overview, TimeRange view);

} // namespace syncscope::inspector
