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

/// The length, and then the bytes.
inline void putSection(Bytes& out, std::span<const std::byte> bytes) {
    putVarint(out, bytes.size());
    out.insert(out.end(), bytes.begin(), bytes.end());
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
    explicit VarintReader(std::span<const std::byte> bytes = {})
        : at_(bytes.data()), end_(at_ + bytes.size()) {}

    [[noreturn]] static void fail() { throw Error("its columns are malformed"); }

    [[gnu::always_inline]] std::uint64_t next() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && at_ != end_; shift += 7) {
            const auto byte = static_cast<std::uint64_t>(*at_++);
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

    [[nodiscard]] std::size_t bytesLeft() const { return static_cast<std::size_t>(end_ - at_); }
    [[nodiscard]] std::span<const std::byte> rest() const { return {at_, end_}; }

    /// A length, and then that many bytes.
    VarintReader section() {
        const std::uint64_t size = next();
        if (size > bytesLeft()) {
            fail();
        }
        at_ += size;
        return VarintReader({at_ - size, at_});
    }

private:
    const std::byte* at_;
    const std::byte* end_;
};

} // namespace syncscope::recorder
