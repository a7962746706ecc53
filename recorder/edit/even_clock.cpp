#include "edit/even_clock.hpp"

#include "store/record_times.hpp"

#include <algorithm>

namespace syncscope::recorder {

std::span<const SliceSummary> EvenClock::slicesWith(Range<std::uint64_t> orders) const {
    if (side_.clockSteps.empty() || orders.first >= kFirstBookmarkOrder) {
        return {};
    }
    auto from = std::ranges::upper_bound(side_.slices, orders.first, {}, &SliceSummary::firstOrder);
    from -= from == side_.slices.begin() ? 0 : 1;
    return {from, std::ranges::upper_bound(from, side_.slices.end(), orders.last, {},
                                           &SliceSummary::firstOrder)};
}

Micros EvenClock::shiftAt(std::uint64_t order) const {
    Micros shift{};
    for (const ClockStep& step : side_.clockSteps) {
        shift += step.kind == ClockStep::Kind::Step && step.order <= order ? step.size : Micros();
    }
    return shift;
}

Micros EvenClock::shiftFrom(Time even) const {
    // A slice begins at each step.
    const auto slice = std::ranges::find_if(
        side_.slices, [&](const SliceSummary& each) { return each.end >= even; });
    return shiftAt(slice == side_.slices.end() ? UINT64_MAX : slice->firstOrder);
}

Time EvenClock::timeOf(std::uint64_t order, Time stored) const {
    const auto slices = slicesWith({order, order});
    return slices.empty() ? stored
                          : std::clamp(stored - shiftAt(order), slices[0].start, slices[0].end);
}

Range<Time> EvenClock::spanOf(const SliceSummary& stored) const {
    const auto slices = slicesWith({stored.firstOrder, stored.lastOrder});
    if (slices.empty()) {
        return {stored.start, stored.end};
    }
    return {std::ranges::min(slices, {}, &SliceSummary::start).start,
            std::ranges::max(slices, {}, &SliceSummary::end).end};
}

} // namespace syncscope::recorder
