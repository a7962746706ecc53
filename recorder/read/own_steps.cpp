// Stray times and clock steps that show in one side's records alone.

#include "read/clock_steps.hpp"

#include <set>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Records that are dated back by less are in order.
constexpr Micros kLeastStepBack = 40ms;
constexpr Micros kLeastStray = 1s;
/// A time this far outside all the others of its side is of another clock.
constexpr Micros kFarOutside = 60s;
/// A first or last record may follow a real wait, but not one as long as this.
constexpr Micros kLongestLoneWait = 24h;
constexpr Micros kLongestWaitFromZero = 10min;
constexpr Micros kLongestPause = 30 * 24h;
/// More records than this in a row are no strays: the clock has stepped.
constexpr std::size_t kLongestStrayRun = 32;
constexpr std::size_t kLongestEdgeRun = 2;
/// How many records on either side are searched for a stream's neighbours.
constexpr std::size_t kStreamReach = 4096;

bool ticksRunBackInTime(const SliceSummary& before, const SliceSummary& slice) {
    const auto runsBack = [](const TickMark& a, const TickMark& b) {
        return b.tick == a.tick + 1 && b.time < a.time - kLeastStepBack;
    };
    return std::ranges::adjacent_find(slice.ticks, runsBack) != slice.ticks.end() ||
           (!before.ticks.empty() && !slice.ticks.empty() &&
            runsBack(before.ticks.back(), slice.ticks.front()));
}

/// Whether a slice's summary leaves room for a step or a stray time in it or just before it.
bool looksUneven(const Side& side, std::size_t first, std::size_t index) {
    const SliceSummary& slice = side.slices[index];
    const SliceSummary& before = side.slices[std::max(index, first + 1) - 1];
    const Micros hole = index > first ? slice.start - before.end : Micros();
    return slice.end - slice.start > 1500ms || hole < -500ms || hole > kLongestLoneWait ||
           (before.end == Time() && hole > kLongestWaitFromZero) ||
           (side.info.role == SideRole::Server && ticksRunBackInTime(before, slice));
}

class OwnStepScan {
public:
    OwnStepScan(const SideClockView& view, std::size_t firstSlice)
        : view_(view), firstSlice_(firstSlice), start_(view.side.slices[firstSlice].start) {
        const std::vector<SliceSummary>& slices = view.side.slices;
        lastStart_ = std::min(slices.back().start,
                              slices[std::max(slices.size(), firstSlice + 2) - 2].start);
    }

    void scan(std::size_t slice) {
        const std::size_t from = std::max(slice, firstSlice_ + 1) - 1;
        stamps_ = view_.stamps(from, slice);
        std::size_t index = stamps_.size();
        const std::size_t end = index + view_.stamps(slice)->records.size();
        std::ranges::copy(view_.stamps(slice, slice + 3), std::back_inserter(stamps_));
        endsSide_ = slice + 3 >= view_.side.slices.size();
        if (index == end) {
            return;
        }
        if (slice == firstSlice_) {
            level_ = passLeadingStrays();
            start_ = even(level_);
            index = level_ + 1;
        } else {
            const auto known = std::ranges::find(stamps_, levelOrder_, &TimeStamp::order);
            level_ = known != stamps_.end() ? static_cast<std::size_t>(known - stamps_.begin())
                                            : std::max<std::size_t>(index, 1) - 1;
        }
        for (; index < end; ++index) {
            judge(index);
        }
        levelOrder_ = level_ + kStreamReach >= end ? stamps_[level_].order : stamps_[end - 1].order;
    }

private:
    [[nodiscard]] Time even(std::size_t index) const { return view_.even(stamps_[index]); }

    void addStray(std::size_t index, Time meant) {
        const TimeStamp& stamp = stamps_[index];
        view_.bridge.strays[stamp.order] = {stamp.time, meant + view_.bridge.shiftAt(stamp.order)};
    }

    /// Returns the first record that is no stray.
    std::size_t passLeadingStrays() {
        std::vector<Time> times;
        for (std::size_t i = 0; i < std::min(stamps_.size(), 2 * kLongestEdgeRun + 1); ++i) {
            times.push_back(stamps_[i].time);
        }
        std::ranges::sort(times);
        const Time usual = times[times.size() / 2];
        const auto strays = [&](Time time) {
            return time > std::max(usual, lastStart_) + kFarOutside ||
                   usual - time > (time == Time() ? kLongestWaitFromZero : kLongestLoneWait);
        };
        std::size_t first = 0;
        while (times.size() > 2 && strays(stamps_[first].time)) {
            ++first;
        }
        for (std::size_t index = 0; index < first; ++index) {
            addStray(index, stamps_[first].time);
        }
        return first;
    }

    void judge(std::size_t index) {
        const Micros jump = even(index) - even(level_);
        if (view_.bridge.strays.contains(stamps_[index].order)) {
            return;
        }
        if (jump > -kLeastStepBack && jump < kLeastStray) {
            level_ = index;
        } else if (const auto back = returnOf(index, jump)) {
            if (std::chrono::abs(jump) >= kLeastStray &&
                (liesOutside(index, jump) || breaksItsStream(index, *back, jump))) {
                addStray(index, std::clamp(dueTimeOf(view_, stamps_, index).value_or(even(level_)),
                                           std::min(even(level_), even(*back)), even(*back)));
            }
        } else if (endsSide_ && index + kLongestEdgeRun >= stamps_.size() &&
                   (jump > kLongestLoneWait || (jump < 0s && liesOutside(index, jump)))) {
            addStray(index, even(level_));
        } else {
            if ((jump > kLongestPause || (jump < 0s && streamsGoBack(index, jump))) &&
                view_.bridge.steps.size() < kMostClockSteps) {
                const ClockBridge::Step step = measureOwnStep(view_, stamps_, level_, index);
                if (std::chrono::abs(step.size) > std::chrono::abs(jump) / 2) {
                    view_.bridge.steps[stamps_[index].order] = step;
                }
            }
            level_ = index;
        }
    }

    /// The record at which the times leap back to where they left off, if they soon do.
    [[nodiscard]] std::optional<std::size_t> returnOf(std::size_t index, Micros jump) const {
        const Micros half = std::chrono::abs(jump) / 2;
        for (std::size_t next = index + 1;
             next < std::min(stamps_.size(), index + 1 + kLongestStrayRun); ++next) {
            if (std::chrono::abs(even(next) - even(level_)) < half ||
                (jump < 0s && even(next) > even(level_))) {
                return std::chrono::abs(even(next) - even(next - 1)) > half ? std::optional(next)
                                                                            : std::nullopt;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool liesOutside(std::size_t index, Micros jump) const {
        return jump > kLongestLoneWait ||
               (jump > kFarOutside && stamps_[index].time > lastStart_ + kFarOutside) ||
               (jump < 0s && even(index) < start_ - kFarOutside);
    }

    /// A record may be dated back, as a packet is to its arrival, but not past those of its stream.
    [[nodiscard]] bool breaksItsStream(std::size_t index, std::size_t back, Micros jump) const {
        const TimeStamp& own = stamps_[index];
        const auto other = jump > 0s ? nextOf(own.stream, back) : lastOf(own.stream, level_);
        if (own.stream == 0 || !other) {
            return false;
        }
        return jump > 0s
                   ? even(*other) < even(index) - jump / 2 && stamps_[*other].counter >= own.counter
                   : even(*other) > even(index) - jump / 2 &&
                         stamps_[*other].counter <= own.counter;
    }

    [[nodiscard]] std::optional<std::size_t> nextOf(std::uint64_t stream, std::size_t from) const {
        for (std::size_t i = from; i < std::min(stamps_.size(), from + kStreamReach); ++i) {
            if (stamps_[i].stream == stream) {
                return i;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::size_t> lastOf(std::uint64_t stream, std::size_t upTo) const {
        for (std::size_t i = upTo + 1; i-- > 0 && i + kStreamReach > upTo;) {
            if (stamps_[i].stream == stream) {
                return i;
            }
        }
        return std::nullopt;
    }

    /// A clock that steps back takes every stream with it. A backlog, or a log that lists one kind
    /// after another, does not.
    [[nodiscard]] bool streamsGoBack(std::size_t index, Micros jump) const {
        constexpr std::size_t kVoters = 16;
        constexpr Micros kLeastRestart = 5s;
        // Times and counters go back together at a restart, and where logs were joined out of turn.
        const bool mayRestart = -jump >= kLeastRestart && view_.side.slices.back().end > start_;
        std::set<std::uint64_t> seen{0};
        int votes = 0;
        for (std::size_t i = index;
             i < std::min(stamps_.size(), index + 8 * kVoters) && seen.size() <= kVoters; ++i) {
            const auto last = seen.insert(stamps_[i].stream).second
                                  ? lastOf(stamps_[i].stream, level_)
                                  : std::nullopt;
            if (last && even(i) < even(*last) - kLeastStepBack / 2) {
                votes += mayRestart || stamps_[i].counter >= stamps_[*last].counter ? 1 : -1;
            } else if (last && even(i) >= even(level_) && even(i) - even(i - 1) > -jump / 2) {
                --votes;
            }
        }
        return votes > 0;
    }

    const SideClockView& view_;
    const std::size_t firstSlice_;
    Time start_;     ///< Of the side's first record that is no stray.
    Time lastStart_; ///< Near the side's end, as stored.
    std::vector<TimeStamp> stamps_;
    bool endsSide_ = false;
    std::size_t level_ = 0; ///< The last record that was in line.
    std::uint64_t levelOrder_ = UINT64_MAX;
};

} // namespace

void findOwnSteps(const SideClockView& view) {
    const std::vector<CoveredSpan>& stretches =
        view.match.indices[view.side.id.value].joined.stretches;
    if (stretches.empty()) {
        return;
    }
    // A lead-in has holes of any length.
    const auto isWhole = [&](const SliceSummary& slice) {
        return std::ranges::any_of(stretches, [&](const CoveredSpan& stretch) {
            return stretch.orders.overlaps({slice.firstOrder, slice.lastOrder});
        });
    };
    const std::vector<SliceSummary>& slices = view.side.slices;
    const auto first =
        static_cast<std::size_t>(std::ranges::find_if(slices, isWhole) - slices.begin());
    if (first == slices.size()) {
        return;
    }
    OwnStepScan scan(view, first);
    bool uneven = looksUneven(view.side, first, first);
    for (std::size_t slice = first; slice < slices.size(); ++slice) {
        const bool nextUneven =
            slice + 1 < slices.size() && looksUneven(view.side, first, slice + 1);
        if (uneven || nextUneven) {
            scan.scan(slice);
        }
        uneven = nextUneven;
    }
}

} // namespace syncscope::recorder
