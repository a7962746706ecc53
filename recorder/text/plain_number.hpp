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
    std::int64_t digits = 0;
    std::size_t decimals = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] >= '0' && text[at] <= '9') {
            digits = digits * 10 + (text[at] - '0');
        } else if (text[at] == decimalMark && decimals == 0 && at + 1 < text.size()) {
            decimals = text.size() - at - 1;
        } else {
            return std::nullopt;
        }
    }
    auto size = static_cast<double>(digits);
    if (decimals > 0) {
        size /= kPowers[decimals];
        digits = static_cast<std::int64_t>(size);
    }
    return Number{.real = negative ? -size : size,
                  .whole = static_cast<double>(digits) == size,
                  .magnitude = static_cast<std::uint64_t>(digits)};
}

} // namespace syncscope::recorder
