#pragma once

// Integers in as few bytes as they need: seven bits a byte, low bits first (LEB128).

#include "store/compress.hpp"

#include <syncscope/schema/error.hpp>

#include <cstdint>

namespace syncscope::recorder {

/// Maps two's complement 0, -1, 1, -2 to 0, 1, 2, 3, so that small differences stay small.
constexpr std::uint64_t zigzag(std::uint64_t difference) {
    return (difference << 1U) ^ (0 - (difference >> 63U));
}

constexpr std::uint64_t unzigzag(std::uint64_t code) {
    return (code >> 1U) ^ (0 - (code & 1U));
}

[[gnu::always_inline]] inline void putVarint(Bytes& out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        out.push_back(static_cast<std::byte>(value | 0x80U));
    }
    out.push_back(static_cast<std::byte>(value));
}

inline constexpr std::size_t kMaxVarintBytes = 10;

/// The same into room that the caller has made, and moves `out` on.
[[gnu::always_inline]] inline void putVarint(std::byte*& out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        *out++ = static_cast<std::byte>(value | 0x80U);
    }
    *out++ = static_cast<std::byte>(value);
}

/// Reads untrusted bytes, and throws an Error where they run out or make no sense.
class VarintReader {
public:
    explicit VarintReader(std::span<const std::byte> bytes) : rest_(bytes) {}

    [[noreturn]] static void fail() { throw Error("its columns are malformed"); }

    std::uint64_t next() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
            const auto byte = static_cast<std::uint64_t>(rest_.front());
            rest_ = rest_.subspan(1);
            value |= (byte & 0x7FU) << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        fail();
    }

    std::size_t below(std::size_t bound) {
        const std::uint64_t value = next();
        if (value >= bound) {
            fail();
        }
        return value;
    }

    [[nodiscard]] std::size_t bytesLeft() const { return rest_.size(); }
    [[nodiscard]] std::span<const std::byte> rest() const { return rest_; }

    /// A length, and then that many bytes.
    VarintReader section() {
        const std::uint64_t size = next();
        if (size > rest_.size()) {
            fail();
        }
        const VarintReader inner(rest_.first(size));
        rest_ = rest_.subspan(size);
        return inner;
    }

private:
    std::span<const std::byte> rest_;
};

} // namespace syncscope::recorder
