#pragma once

#include <syncscope/recorder/text/number.hpp>

#include <array>

namespace syncscope::recorder {

/// The fast path for nearly every cell: up to 15 digits, with a minus and a decimal mark at most.
/// Both the digits and the power of ten are exact in a double, so one division rounds correctly.
inline std::optional<Number> parsePlainNumber(std::string_view text, char decimalMark) {
    static constexpr std::array kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    if (text.empty() || text.size() >= kPowers.size()) {
        return std::nullopt;
    }
    const char* at = text.data();
    const char* const end = at + text.size();
    std::int64_t digits = 0;
    const auto takeDigits = [&] {
        for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at) {
            digits = digits * 10 + (*at - '0');
        }
    };
    takeDigits();
    const std::int64_t wholePart = digits;
    auto size = static_cast<double>(digits);
    if (at != end) {
        const auto decimals = static_cast<std::size_t>(end - at - 1);
        if (*at++ != decimalMark || decimals == 0) {
            return std::nullopt;
        }
        takeDigits();
        size = static_cast<double>(digits) / kPowers[decimals];
    }
    if (at != end) {
        return std::nullopt;
    }
    return Number{.real = negative ? -size : size,
                  .whole = static_cast<double>(wholePart) == size,
                  .magnitude = static_cast<std::uint64_t>(wholePart)};
}

} // namespace syncscope::recorder
