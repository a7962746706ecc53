#include "ping_line.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <algorithm>
#include <charconv>

namespace syncscope::samples {
namespace {

/// Takes the digits that start `text` off it, with a decimal point or comma among them.
std::optional<double> takeNumber(std::string_view& text) {
    const std::size_t size = std::min(text.find_first_not_of("0123456789.,"), text.size());
    std::string digits(text.substr(0, size));
    while (digits.ends_with(',') || digits.ends_with('.')) {
        digits.pop_back();
    }
    std::ranges::replace(digits, ',', '.');
    double number = 0;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (fault != std::errc{} || end != digits.data() + digits.size()) {
        return std::nullopt;
    }
    text.remove_prefix(digits.size());
    return number;
}

std::optional<double> numberAfter(std::string_view line, std::string_view label) {
    if (!mentions(line, label)) {
        return std::nullopt;
    }
    line.remove_prefix(line.find(label) + label.size());
    return takeNumber(line);
}

} // namespace

bool mentions(std::string_view line, std::string_view word) {
    return line.find(word) != line.npos;
}

bool isBeyondAscii(char letter) {
    return static_cast<unsigned char>(letter) >= 0x80;
}

bool startsWithUnit(std::string_view text) {
    text = recorder::trimmed(text);
    return text.starts_with("ms") || (!text.empty() && isBeyondAscii(text.front()));
}

std::optional<double> roundTripMs(std::string_view line) {
    const bool isNumbered = mentions(line, "seq=") || mentions(line, "req=");
    for (std::size_t at = line.find_first_of("=<"); at != line.npos;
         at = line.find_first_of("=<", at + 1)) {
        const std::string label = recorder::lowerCase(line.substr(at < 3 ? 0 : at - 3, 3));
        std::string_view rest = line.substr(at + 1);
        const std::optional<double> number = takeNumber(rest);
        if (!number || label == "seq" || label == "req" || label == "ttl") {
            continue;
        }
        if (line[at] == '<' && (rest.starts_with('m') || startsWithUnit(rest))) {
            return *number / 2;
        }
        // On Windows a size comes first, and a translated word after a space is the next label.
        if (rest.starts_with(" ms") ||
            ((isNumbered || !rest.starts_with(' ')) && startsWithUnit(rest))) {
            return number;
        }
    }
    return std::nullopt;
}

std::optional<double> takeNextNumber(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    return takeNumber(text);
}

std::optional<double> sequenceNumber(std::string_view line) {
    for (const std::string_view label : {"seq=", "icmp_req=", "icmp_seq "}) {
        if (const std::optional<double> number = numberAfter(line, label)) {
            return number;
        }
    }
    return std::nullopt;
}

std::optional<double> stampMs(std::string_view line) {
    if (line.starts_with('[')) {
        const std::optional<double> seconds = numberAfter(line, "[");
        return seconds ? std::optional(*seconds * 1000) : std::nullopt;
    }
    double seconds = 0;
    for (const char next : {':', ':', ' '}) {
        const std::optional<double> part = takeNumber(line);
        if (!part || !line.starts_with(next)) {
            return std::nullopt;
        }
        line.remove_prefix(1);
        seconds = seconds * 60 + *part;
    }
    return seconds * 1000;
}

} // namespace syncscope::samples
