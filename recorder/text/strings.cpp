#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

char32_t codePointOf(std::string_view character) {
    const auto lead = static_cast<unsigned char>(character[0]);
    char32_t point = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
    for (const char byte : character.substr(1)) {
        point = (point << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    return point;
}

bool steersTerminal(char32_t point) {
    return point < 0x20 || (point >= 0x7F && point < 0xA0) ||
           (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

} // namespace

std::string_view trimmed(std::string_view text) {
    while (!text.empty()) {
        if (text.front() == ' ' || text.front() == '\t') {
            text.remove_prefix(1);
        } else if (text.back() == ' ' || text.back() == '\t') {
            text.remove_suffix(1);
        } else if (text.starts_with(kNoBreakSpace)) {
            text.remove_prefix(kNoBreakSpace.size());
        } else if (text.ends_with(kNoBreakSpace)) {
            text.remove_suffix(kNoBreakSpace.size());
        } else {
            break;
        }
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::size_t characterBytes(std::string_view text) {
    if (text.empty()) {
        return 0;
    }
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < size) {
        return 0;
    }
    for (const char byte : text.substr(1, size - 1)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) {
            return 0;
        }
    }
    const char32_t point = codePointOf(text.substr(0, size));
    const bool overlong = (size == 3 && point < 0x800) || (size == 4 && point < 0x10000);
    const bool surrogate = point >= 0xD800 && point < 0xE000;
    return overlong || surrogate || point > 0x10FFFF ? 0 : size;
}

bool isUtf8(std::string_view text) {
    while (const std::size_t size = characterBytes(text)) {
        text.remove_prefix(size);
    }
    return text.empty();
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t size = characterBytes(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(size, 1));
        const auto point = static_cast<std::uint32_t>(codePointOf(character));
        if (size > 0 && !steersTerminal(point)) {
            safe += character;
        } else {
            safe += size > 1 ? fmt::format("\\u{:04x}", point) : fmt::format("\\x{:02x}", point);
        }
        text.remove_prefix(character.size());
    }
    return safe;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t kLongest = 60;
    std::size_t end = 0;
    while (end < text.size() && end < kLongest) {
        end += std::max<std::size_t>(characterBytes(text.substr(end)), 1);
    }
    return printable(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

} // namespace syncscope::recorder
