#pragma once

#include "read/clock_bridge.hpp"
#include "read/match_parts.hpp"

namespace syncscope::recorder {

/// What the search for clock steps needs of a record.
struct TimeStamp {
    std::uint64_t order = 0;
    Time time; ///< As stored.
    /// Names its kind, client and direction, within which times only rise. 0 for the kinds that a
    /// game may date back, such as marks.
    std::uint64_t stream = 0;
    std::optional<std::int64_t> counter; ///< Its tick or sequence number.
    bool isTick = false;                 ///< The counter is a tick that began or was heard of then.
};

/// A side whose steps are being looked for, with those found so far.
struct SideClockView {
    const MatchParts& match;
    const Side& side;
    ClockBridge& bridge;

    /// A slice's records in order, less gaps and bookmarks; none if it is damaged.
    [[nodiscard]] std::shared_ptr<const Block<TimeStamp>> stamps(std::size_t slice) const;
    /// Those of the slices from `from` to before `to`.
    [[nodiscard]] std::vector<TimeStamp> stamps(std::size_t from, std::size_t to) const;

    [[nodiscard]] Time even(const TimeStamp& stamp) const {
        return bridge.evenTime(stamp.order, stamp.time);
    }
    /// The slice that holds an order, or else the last before it.
    [[nodiscard]] std::size_t sliceOf(std::uint64_t order) const;
};

} // namespace syncscope::recorder
