#pragma once

// Numbers for a RangeWriter or a RangeReader.

#include "snapshot/range_coder.hpp"

namespace syncscope::netcore {

constexpr int widthOf(std::uint64_t value) {
    return 64 - std::countl_zero(value | 1U) - int{value == 0}; // A zero would need a branch.
}

/// Without a branch, as the sign of a miss is a toss of a coin.
constexpr std::uint64_t magnitudeOf(std::int64_t value) {
    const auto sign = static_cast<std::uint64_t>(value >> 63);
    return (static_cast<std::uint64_t>(value) ^ sign) - sign;
}

/// Codes span all 64 bits, so their sums and differences wrap.
constexpr std::int64_t wrappingSum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

constexpr std::int64_t wrappingDifference(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

/// The low `count` bits of `value`, at one bit each.
template <class Coder>
std::uint64_t codeBits(Coder& coder, int count, std::uint64_t value) {
    std::uint64_t result = 0;
    for (int done = 0; done < count; done += 16) {
        const auto chunk = static_cast<std::uint32_t>(value >> done);
        result |= std::uint64_t{coder.chunk(std::min(count - done, 16), chunk)} << done;
    }
    return result;
}

/// A value below 4, whose every outcome is learnt.
template <class Coder>
unsigned codeTwoBits(Coder& coder, std::array<BitModel, 3>& tree, unsigned value) {
    const unsigned high = coder.bit(tree[0], (value & 2U) != 0) ? 1 : 0;
    return high * 2 + (coder.bit(tree[1 + high], (value & 1U) != 0) ? 1 : 0);
}

/// A width from 0 to 64.
template <class Coder>
int codeWidth(Coder& coder, SymbolModel& probs, int width) {
    constexpr int kEscape = SymbolModel::kSymbols - 1;
    const auto found =
        static_cast<int>(coder.symbol(probs, static_cast<unsigned>(std::min(width, kEscape))));
    if (found < kEscape) {
        return found;
    }
    const int beyond = static_cast<int>(coder.chunk(6, static_cast<unsigned>(width - kEscape)));
    coder.require(kEscape + beyond <= 64);
    return std::min(kEscape + beyond, 64);
}

/// The bits of a number below its leading 1.
template <class Coder>
std::uint64_t codeRest(Coder& coder, int width, std::uint64_t value) {
    if (width < 2) {
        return static_cast<std::uint64_t>(width);
    }
    return std::uint64_t{1} << (width - 1) | codeBits(coder, width - 1, value);
}

/// A number whose size is learnt.
template <class Coder>
std::uint64_t codeNumber(Coder& coder, SymbolModel& probs, std::uint64_t value) {
    return codeRest(coder, codeWidth(coder, probs, widthOf(value)), value);
}

/// A number of which nothing is known: its width in 7 bits, then the rest.
template <class Coder>
std::uint64_t codeOpenNumber(Coder& coder, std::uint64_t value) {
    const auto width = static_cast<int>(coder.chunk(7, static_cast<unsigned>(widthOf(value))));
    coder.require(width <= 64);
    return codeRest(coder, std::min(width, 64), value);
}

/// An exponential Golomb code for numbers below 2^32: 3 bits up to 3, 5 bits up to 11, and so on.
template <class Coder>
std::uint64_t codeSmallNumber(Coder& coder, std::uint64_t value) {
    int width = 3;
    while (width < 33 && coder.chunk(1, widthOf(value + 4) > width ? 1 : 0) != 0) {
        ++width;
    }
    return codeRest(coder, width, value + 4) - 4;
}

} // namespace syncscope::netcore
