#pragma once

// A record's numbers, ids, times and enumerations as 64 bits.

#include <syncscope/schema/records.hpp>

#include <algorithm>
#include <bit>

namespace syncscope::recorder::scalar {

template <class M>
std::uint64_t toBits(const M& member) {
    if constexpr (std::is_same_v<M, double>) {
        return std::bit_cast<std::uint64_t>(member);
    } else if constexpr (std::is_same_v<M, float>) {
        return std::bit_cast<std::uint32_t>(member);
    } else if constexpr (std::is_same_v<M, Time>) {
        return toBits(member.time_since_epoch());
    } else if constexpr (std::is_same_v<M, Micros>) {
        return toBits(member.count());
    } else if constexpr (std::is_same_v<M, Value>) {
        return member.bits;
    } else if constexpr (std::is_class_v<M>) {
        return toBits(member.value);
    } else {
        return static_cast<std::uint64_t>(member);
    }
}

template <class M>
M fromBits(std::uint64_t bits) {
    if constexpr (std::is_same_v<M, double>) {
        return std::bit_cast<double>(bits);
    } else if constexpr (std::is_same_v<M, float>) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Micros>) {
        return M(Micros(static_cast<std::int64_t>(bits)));
    } else if constexpr (std::is_same_v<M, Value>) {
        return {bits};
    } else if constexpr (std::is_class_v<M>) {
        return {static_cast<decltype(M::value)>(bits)};
    } else if constexpr (std::is_enum_v<M>) {
        return static_cast<M>(std::min<std::uint64_t>(bits, 255)); // Out of range stays so.
    } else {
        return static_cast<M>(bits);
    }
}

} // namespace syncscope::recorder::scalar
