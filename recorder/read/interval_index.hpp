#pragma once

#include <syncscope/recorder/timeline.hpp>

#include <algorithm>
#include <vector>

namespace syncscope::recorder {

/// Finds where a range falls among intervals that mostly ascend, in logarithmic time.
template <class T>
class IntervalIndex {
public:
    IntervalIndex() = default;

    /// An absent interval overlaps nothing.
    explicit IntervalIndex(const std::vector<std::optional<Range<T>>>& intervals)
        : reach_(intervals.size()), floor_(intervals.size()) {
        std::optional<T> reach;
        std::optional<T> floor;
        for (std::size_t up = 0, down = intervals.size(); down-- > 0; ++up) {
            if (const auto& interval = intervals[up]) {
                reach = std::max(reach.value_or(interval->last), interval->last);
            }
            if (const auto& interval = intervals[down]) {
                floor = std::min(floor.value_or(interval->first), interval->first);
            }
            reach_[up] = reach;
            floor_[down] = floor;
        }
    }

    /// The indices, from `first` to before `second`, outside which no interval overlaps `range`.
    [[nodiscard]] std::pair<std::size_t, std::size_t> find(Range<T> range) const {
        const auto from = std::ranges::partition_point(
            reach_, [&](const auto& reach) { return !reach || *reach < range.first; });
        const auto to = std::ranges::partition_point(
            floor_, [&](const auto& floor) { return floor && *floor <= range.last; });
        const auto first = static_cast<std::size_t>(from - reach_.begin());
        return {first, std::max(first, static_cast<std::size_t>(to - floor_.begin()))};
    }

private:
    std::vector<std::optional<T>> reach_; ///< The greatest end up to each index.
    std::vector<std::optional<T>> floor_; ///< The least start from each index on.
};

} // namespace syncscope::recorder
