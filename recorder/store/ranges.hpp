#pragma once

// Whether the enumerations, times, counters and measures of a struct are within their ranges.

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/members.hpp>
#include <syncscope/schema/names.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {

constexpr bool isModest(std::int64_t number) {
    return -kMaxMagnitude <= number && number <= kMaxMagnitude;
}

template <class T>
const char* strayMember(const T& value);

template <class M>
bool isInRange(const M& member) {
    if constexpr (kIsOptional<M>) {
        return !member || isInRange(*member);
    } else if constexpr (kIsSpan<M>) {
        return std::ranges::all_of(member, [](const auto& each) { return isInRange(each); });
    } else if constexpr (HasMembers<M>) {
        return strayMember(member) == nullptr;
    } else if constexpr (std::is_enum_v<M>) {
        static const std::size_t values = namesOf(M()).size();
        return static_cast<std::size_t>(member) < values;
    } else if constexpr (std::is_same_v<M, Time>) {
        return isModest(member.time_since_epoch().count());
    } else if constexpr (std::is_same_v<M, Micros>) {
        return isModest(member.count());
    } else if constexpr (requires {
                             member - member + 1;
                             member.value;
                         }) {
        return isModest(member.value);
    } else if constexpr (std::is_floating_point_v<M>) {
        return std::abs(member) <= static_cast<M>(kMaxMagnitude);
    } else {
        return true;
    }
}

/// The name of the first member that is out of range, or null.
template <class T>
const char* strayMember(const T& value) {
    const char* stray = nullptr;
    forEachMember(Of<T>(), [&](const char* name, auto member) {
        if (stray == nullptr && !isInRange(value.*member)) {
            stray = name;
        }
    });
    return stray;
}

} // namespace syncscope::recorder
