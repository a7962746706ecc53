#pragma once

// What is left of integers after a prediction, as *tokens*. A token up to kLongestRun is a run of
// residuals that are 0, and a greater one is kLongestRun plus a zigzagged residual. For one that
// would overflow there is 0, and then the residual.

#include "store/varint.hpp"

#include <algorithm>

namespace syncscope::recorder {

inline constexpr std::uint64_t kLongestRun = 24;
inline constexpr std::size_t kMaxResidualBytes = 1 + kMaxVarintBytes;

[[gnu::always_inline]] inline void putZeros(std::byte*& out, std::uint64_t zeros) {
    for (; zeros > 0; zeros -= std::min(zeros, kLongestRun)) {
        putVarint(out, std::min(zeros, kLongestRun));
    }
}

[[gnu::always_inline]] inline void putResidual(std::byte*& out, std::uint64_t residual) {
    const std::uint64_t zigzagged = zigzag(residual);
    if (zigzagged > UINT64_MAX - kLongestRun) {
        putVarint(out, 0);
        putVarint(out, zigzagged);
    } else {
        putVarint(out, kLongestRun + zigzagged);
    }
}

/// A token's meaning: a run of zeros, or else one residual.
struct Residuals {
    std::uint64_t zeros = 0;
    std::uint64_t single = 0;
};

[[gnu::always_inline]] inline Residuals readToken(VarintReader& in) {
    const std::uint64_t token = in.next();
    if (token > kLongestRun) {
        return {0, unzigzag(token - kLongestRun)};
    }
    return token == 0 ? Residuals{0, unzigzag(in.next())} : Residuals{token, 0};
}

/// Passes the tokens of so many residuals. Runs and residuals take turns at random, so this goes
/// byte by byte and does not branch on which is which.
inline void skipResiduals(VarintReader& in, std::uint64_t count) {
    const std::span<const std::byte> bytes = in.rest();
    std::size_t at = 0;
    // Whether the next byte begins a token, as a mask.
    std::uint64_t begins = UINT64_MAX;
    for (std::uint64_t seen = 0; seen < count || begins == 0;) {
        if (at == bytes.size()) {
            VarintReader::fail();
        }
        const auto byte = static_cast<std::uint64_t>(bytes[at++]);
        seen += begins & (byte - 1 < kLongestRun ? byte : 1);
        // A 0 that begins a token goes on with the residual that would overflow.
        begins = ((byte >> 7U) | (begins & static_cast<std::uint64_t>(byte == 0))) - 1;
    }
    in = VarintReader(bytes.subspan(at));
}

} // namespace syncscope::recorder
