#include "text/short_number.hpp"

#include <charconv>
#include <cmath>
#include <string>

namespace syncscope::recorder {
namespace {

bool removePrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// The digits before the decimal mark; nothing if they are grouped other than in threes.
std::optional<std::string> takeWholePart(std::string_view& text, char decimalMark) {
    std::string digits(takeDigits(text));
    if (digits.empty() || digits.size() > 3 || digits[0] == '0') {
        return digits;
    }
    for (const std::string_view mark :
         {decimalMark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"}) {
        if (!text.starts_with(mark)) {
            continue;
        }
        while (removePrefix(text, mark)) {
            const std::string_view group = takeDigits(text);
            if (group.size() != 3) {
                return std::nullopt;
            }
            digits += group;
        }
        break;
    }
    return digits;
}

} // namespace

std::optional<Number> parseNumber(std::string_view text, char decimalMark) {
    if (const auto number = parseShortNumber(text, decimalMark == '.')) {
        return number;
    }
    const bool negative = removePrefix(text, "-") || removePrefix(text, "\u2212");
    if (!negative) {
        removePrefix(text, "+");
    }
    const auto wholePart = takeWholePart(text, decimalMark);
    if (!wholePart || text.starts_with('-')) {
        return std::nullopt;
    }
    std::string spelled = *wholePart;
    std::string_view fraction;
    if (removePrefix(text, {&decimalMark, 1})) {
        fraction = takeDigits(text);
        spelled.append(".").append(fraction);
    }
    if (text.starts_with('.')) {
        return std::nullopt;
    }
    spelled += text;

    Number number;
    const char* const end = spelled.data() + spelled.size();
    const auto [stop, error] = std::from_chars(spelled.data(), end, number.real);
    if (error != std::errc() || stop != end) {
        return std::nullopt;
    }
    if (text.empty() && fraction.find_first_not_of('0') == std::string_view::npos) {
        number.whole = wholePart->empty() ||
                       std::from_chars(spelled.data(), end, number.magnitude).ec == std::errc();
    } else if (number.real < 1e11 && number.real == std::floor(number.real)) {
        // Spreadsheets write longer numbers with an exponent and drop digits, so those are not
        // exact.
        number.whole = true;
        number.magnitude = static_cast<std::uint64_t>(number.real);
    }
    number.real = negative ? -number.real : number.real;
    return number;
}

} // namespace syncscope::recorder
