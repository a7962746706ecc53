#pragma once

// Every member of a record that holds a tick, and other small things that placing ticks shares.

#include <syncscope/recorder/timeline.hpp>
#include <syncscope/schema/members.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace syncscope::recorder {

/// Calls `visit` with the member that says which tick a record is of, if the record has one.
template <class R, class Visit>
void visitOwnTick(R& record, Visit visit) {
    using Plain = std::remove_const_t<R>;
    const auto ifPresent = [&](auto& tick) {
        if constexpr (kIsOptional<std::remove_cvref_t<decltype(tick)>>) {
            if (tick) {
                visit(*tick);
            }
        } else {
            visit(tick);
        }
    };
    if constexpr (requires { record.tick; }) {
        ifPresent(record.tick);
    } else if constexpr (std::is_same_v<Plain, Packet>) {
        ifPresent(record.snapshotTick);
    } else if constexpr (std::is_same_v<Plain, Control>) {
        ifPresent(record.fromTick);
    }
}

/// Calls `visit` with each optional member that refers to some other tick, whole or fractional.
template <class R, class Visit>
void visitOtherTicks([[maybe_unused]] R& record, [[maybe_unused]] Visit visit) {
    if constexpr (std::is_same_v<R, Snapshot>) {
        visit(record.baseline);
    } else if constexpr (std::is_same_v<R, Ack>) {
        visit(record.ackedSnapshot);
    } else if constexpr (std::is_same_v<R, Intent>) {
        visit(record.viewTick);
    } else if constexpr (std::is_same_v<R, Frame>) {
        visit(record.renderTick);
        visit(record.predictedTick);
    }
}

constexpr double asNumber(Tick tick) {
    return static_cast<double>(tick.value);
}
constexpr double asNumber(double tick) {
    return tick;
}

/// The nearest tick that a recording can hold.
inline Tick nearestTick(double tick) {
    constexpr double kFarthest = 1e18;
    return {std::isnan(tick) ? 0 : std::llround(std::clamp(tick, -kFarthest, kFarthest))};
}

inline void widenTo(std::optional<TickRange>& range, Tick tick) {
    range = range ? TickRange{std::min(range->first, tick), std::max(range->last, tick)}
                  : TickRange{tick, tick};
}

/// Sums up numbers, to tell whether anything among them has changed.
struct Digest {
    std::uint64_t value = 1;

    Digest& add(auto... numbers) {
        ((value =
              (value ^ (value >> 29) ^ static_cast<std::uint64_t>(numbers)) * 0x9E3779B97F4A7C15 +
              1),
         ...);
        return *this;
    }
};

/// The middle one of some values, which are not none.
template <class T>
T middleOf(std::vector<T> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace syncscope::recorder
