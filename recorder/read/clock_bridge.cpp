#include "read/clock_bridge.hpp"

#include "store/record_times.hpp"

#include <syncscope/schema/members.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

Time withinLimits(Time time) {
    return std::clamp(time, Time(Micros(-kMaxMagnitude)), Time(Micros(kMaxMagnitude)));
}

} // namespace

Micros ClockBridge::shiftAt(std::uint64_t order) const {
    Micros shift{};
    if (order >= kFirstBookmarkOrder) {
        const auto known = bookmarks.find(order);
        order = known == bookmarks.end() ? 0 : known->second;
    }
    for (auto step = steps.begin(); step != steps.end() && step->first <= order; ++step) {
        shift = std::clamp(shift + step->second.size, Micros(-2 * kMaxMagnitude),
                           Micros(2 * kMaxMagnitude));
    }
    return shift;
}

Time ClockBridge::evenTime(std::uint64_t order, Time stored) const {
    const auto stray = strays.find(order);
    return withinLimits((stray == strays.end() ? stored : stray->second.meant) - shiftAt(order));
}

bool ClockBridge::movesWhole(const SliceSummary& slice) const {
    const auto step = steps.upper_bound(slice.firstOrder);
    const auto stray = strays.lower_bound(slice.firstOrder);
    return (step == steps.end() || step->first > slice.lastOrder) &&
           (stray == strays.end() || stray->first > slice.lastOrder) &&
           (steps.empty() ||
            (slice.lastOrder < kFirstBookmarkOrder && slice.count(RecordKind::Gap) == 0));
}

/// An arrival or a key press may have been timed before the step that its record follows.
Time ClockBridge::evenEarlierTime(std::uint64_t order, Time stored, Time recordTime) const {
    if (const auto stray = strays.find(order); stray != strays.end()) {
        const bool straysToo = std::chrono::abs(stored - stray->second.stored) <
                               std::chrono::abs(stored - stray->second.meant);
        stored += straysToo ? stray->second.meant - stray->second.stored : Micros();
    }
    const Time even = withinLimits(stored - shiftAt(order));
    const auto next = steps.upper_bound(order);
    if (next == steps.begin()) {
        return even;
    }
    const auto& [stepOrder, step] = *std::prev(next);
    const Time stepTime = evenTime(stepOrder, step.after);
    const Time ifBefore = withinLimits(even + step.size);
    const bool fitsAfter = even >= evenTime(stepOrder - 1, step.before) && even <= recordTime;
    return !fitsAfter && ifBefore <= stepTime ? ifBefore : even;
}

void ClockBridge::adaptGap(Gap& gap) const {
    const auto step = steps.upper_bound(gap.order);
    if (step != steps.end() && step->first - gap.order <= gap.dropped) {
        // Its ends are on two clocks, and the records around it are not.
        gap.time = evenTime(step->first - 1, step->second.before);
        gap.until = std::max(gap.time, evenTime(step->first, step->second.after));
    } else {
        gap.time = evenTime(gap.order, gap.time);
        gap.until = evenTime(gap.order, gap.until);
    }
}

void ClockBridge::adapt(Record& record, Arena& /*arena*/) const {
    std::visit(
        [&]<class R>(R& each) {
            if constexpr (std::is_same_v<R, Gap>) {
                adaptGap(each);
            } else {
                each.time = evenTime(each.order, each.time);
                forEachMember(Of<R>(), [&]<class M>(auto, M R::* member) {
                    if constexpr (std::is_same_v<M, std::optional<Time>>) {
                        if (M& time = each.*member) {
                            time = evenEarlierTime(each.order, *time, each.time);
                        }
                    }
                });
            }
        },
        record);
}

void ClockBridge::adapt(SliceSummary& summary, Arena& arena) const {
    const Micros shift = shiftAt(summary.firstOrder);
    if (shift != Micros()) {
        summary.start = withinLimits(summary.start - shift);
        summary.end = withinLimits(summary.end - shift);
        const std::span<TickMark> marks = arena.allocate<TickMark>(summary.ticks.size());
        std::ranges::transform(summary.ticks, marks.begin(), [&](const TickMark& mark) {
            return TickMark{mark.tick, withinLimits(mark.time - shift)};
        });
        summary.ticks = marks;
    }
    summary.second =
        std::chrono::floor<std::chrono::seconds>(summary.end.time_since_epoch()).count();
}

std::uint64_t ClockBridge::signature(const SliceSummary& slice) const {
    std::uint64_t hash = 0;
    const auto mix = [&](std::uint64_t order, Micros value) {
        hash = ((hash + order) * 0x100000001B3 + static_cast<std::uint64_t>(value.count())) *
               0x9E3779B97F4A7C15;
    };
    const bool hasGap = slice.count(RecordKind::Gap) > 0;
    for (const auto& [order, step] : steps) {
        if (order <= slice.lastOrder || hasGap) {
            mix(order, step.size);
        }
    }
    for (auto stray = strays.lower_bound(slice.firstOrder);
         stray != strays.end() && stray->first <= slice.lastOrder; ++stray) {
        mix(stray->first, stray->second.meant.time_since_epoch());
    }
    return hash;
}

} // namespace syncscope::recorder
