#pragma once

#include <syncscope/recorder/text/number.hpp>

#include <charconv>
#include <cmath>
#include <limits>

namespace syncscope::recorder {

/// Nearly every cell: a number as C++ spells it, with so few digits that a double holds them all.
inline std::optional<Number> parseShortNumber(std::string_view text, bool pointIsDecimal) {
    if (text.size() > std::numeric_limits<double>::digits10) {
        return std::nullopt;
    }
    const bool negative = text.starts_with('-');
    const char* const end = text.data() + text.size();
    Number number{.whole = true};
    const auto [point, error] =
        std::from_chars(text.data() + (negative ? 1 : 0), end, number.magnitude);
    if (error != std::errc()) {
        return std::nullopt;
    }
    const auto wholePart = static_cast<double>(number.magnitude);
    number.real = negative ? -wholePart : wholePart;
    if (point != end) {
        if (!pointIsDecimal ||
            std::from_chars(text.data(), end, number.real, std::chars_format::fixed).ptr != end) {
            return std::nullopt;
        }
        number.whole = std::abs(number.real) == wholePart;
    }
    return number;
}

} // namespace syncscope::recorder
