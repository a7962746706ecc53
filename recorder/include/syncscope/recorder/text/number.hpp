#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace syncscope::recorder {

/// A number as it was written. A double cannot hold every 64-bit id, so whole numbers are kept
/// exactly too.
struct Number {
    double real = 0;
    bool whole = false; ///< `magnitude` is exactly its size.
    std::uint64_t magnitude = 0;

    [[nodiscard]] std::optional<std::int64_t> toInteger() const {
        if (!whole || magnitude > std::uint64_t{INT64_MAX} + (real < 0 ? 1 : 0)) {
            return std::nullopt;
        }
        return static_cast<std::int64_t>(real < 0 ? 0 - magnitude : magnitude);
    }

    [[nodiscard]] std::optional<std::uint64_t> toUnsigned() const {
        return whole && real >= 0 ? std::optional(magnitude) : std::nullopt;
    }
};

/// Reads all of `text` as a number with the given decimal mark, '.' or ','. It takes a sign, an
/// exponent, "inf" and "nan", and thousands grouped by the other mark, a space or an apostrophe.
std::optional<Number> parseNumber(std::string_view text, char decimalMark = '.');

} // namespace syncscope::recorder
