// How much time really passed at a step, where no other side can tell.

#include "read/clock_steps.hpp"

#include <cmath>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// The step by the promptest tick of the second on either side of it.
std::optional<Micros> stepByTicks(const SideClockView& view, std::span<const TimeStamp> stamps,
                                  std::size_t before, std::size_t after) {
    constexpr double kFarthestSeconds = 1e11;
    std::optional<std::int64_t> anchor;
    const auto leastLag = [&](std::span<const TimeStamp> part, Time edge) {
        std::optional<double> least;
        for (const TimeStamp& stamp : part) {
            if (stamp.isTick && std::chrono::abs(view.even(stamp) - edge) <= 1s) {
                anchor = anchor.value_or(*stamp.counter);
                const double lag = toSeconds(view.even(stamp) - edge) -
                                   static_cast<double>(*stamp.counter - *anchor) /
                                       view.side.info.description.tickRate;
                least = std::min(least.value_or(lag), lag);
            }
        }
        return least;
    };
    const Time last = view.even(stamps[before]);
    const Time next = view.even(stamps[after]);
    const auto lagBefore = leastLag(stamps.first(before + 1), last);
    const auto lagAfter = leastLag(stamps.subspan(after), next);
    if (view.side.info.tickSource != TickSource::Server || !lagBefore || !lagAfter ||
        !(std::abs(*lagAfter - *lagBefore) < kFarthestSeconds)) {
        return std::nullopt;
    }
    return next - last + fromSeconds(*lagAfter - *lagBefore);
}

const FlowSummary* sameFlowIn(const SliceSummary& slice, const FlowSummary& flow) {
    const auto found = std::ranges::find_if(slice.flows, [&](const FlowSummary& each) {
        return each.client == flow.client && each.epoch == flow.epoch &&
               each.direction == flow.direction && each.lastSequence;
    });
    return found == slice.flows.end() ? nullptr : &*found;
}

/// Whether every flow keeps its pace across the middle of six slices, if the hole there is left
/// out. While a side hangs, its peers send on, and their packets pile up or are lost.
bool flowsIgnoreHole(std::span<const SliceSummary> slices) {
    const double secondsBefore = toSeconds(slices[2].end - slices[0].end);
    const double secondsAfter = toSeconds(slices[5].end - slices[3].start);
    std::array<bool, 2> seen{};
    for (const FlowSummary& flow : slices[2].flows) {
        const FlowSummary* first = sameFlowIn(slices[0], flow);
        const FlowSummary* last = sameFlowIn(slices[5], flow);
        if (!flow.lastSequence || first == nullptr) {
            continue;
        }
        if (last == nullptr || secondsBefore <= 0) {
            return false;
        }
        const double rate =
            static_cast<double>(*flow.lastSequence - *first->lastSequence) / secondsBefore;
        const double excess =
            static_cast<double>(*last->lastSequence - *flow.lastSequence) - rate * secondsAfter;
        if (std::abs(excess) > std::max(3.0, 0.2 * rate)) {
            return false;
        }
        seen[static_cast<std::size_t>(flow.direction)] |= rate >= 5;
    }
    return seen[0] && seen[1];
}

} // namespace

std::optional<Time> dueTimeOf(const SideClockView& view, std::span<const TimeStamp> stamps,
                              std::size_t index) {
    std::optional<Time> last;
    for (std::size_t i = index; stamps[index].stream != 0 && i-- > 0;) {
        if (stamps[i].stream == stamps[index].stream) {
            if (last) {
                return *last + (*last - view.even(stamps[i]));
            }
            last = view.even(stamps[i]);
        }
    }
    return std::nullopt;
}

ClockBridge::Step measureOwnStep(const SideClockView& view, std::span<const TimeStamp> stamps,
                                 std::size_t before, std::size_t after) {
    const Time last = view.even(stamps[before]);
    const Micros jump = view.even(stamps[after]) - last;
    Micros passed =
        std::clamp<Micros>(dueTimeOf(view, stamps, after).value_or(last) - last, 0s, 1s);
    if (const auto size = stepByTicks(view, stamps, before, after)) {
        // Ticks leap at a new round too. Only where records are missing may much time have passed.
        const bool recordsMissing = stamps[after].order - stamps[before].order > after - before;
        if (jump - *size >= 0s && (recordsMissing || jump - *size < 60s)) {
            passed = jump - *size;
        }
    }
    return {jump - passed, stamps[before].time, stamps[after].time};
}

std::optional<std::pair<std::uint64_t, ClockBridge::Step>>
findLoneForwardStep(const SideClockView& view, std::size_t slice) {
    constexpr std::size_t kAround = 3;
    const std::span<const SliceSummary> all = view.side.slices;
    if (slice < kAround || slice + kAround > all.size() ||
        view.bridge.steps.size() >= kMostClockSteps) {
        return std::nullopt;
    }
    const auto slices = all.subspan(slice - kAround, 2 * kAround);
    if (view.bridge.shiftAt(slices.front().firstOrder) !=
            view.bridge.shiftAt(slices.back().lastOrder) ||
        !flowsIgnoreHole(slices)) {
        return std::nullopt;
    }
    const std::size_t after = view.stamps(slice - 2, slice).size();
    const std::vector<TimeStamp> stamps = view.stamps(slice - 2, slice + 2);
    if (after == 0 || after == stamps.size()) {
        return std::nullopt;
    }
    const Micros hole = view.even(stamps[after]) - view.even(stamps[after - 1]);
    const auto size = stepByTicks(view, stamps, after - 1, after);
    if (hole >= 1s && size && std::chrono::abs(hole - *size) < 250ms) {
        return std::pair(stamps[after].order, measureOwnStep(view, stamps, after - 1, after));
    }
    return std::nullopt;
}

} // namespace syncscope::recorder
