#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>
#include <utf8.h>

#include <set>

namespace syncscope::recorder {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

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
    constexpr std::size_t kLongest = 4;
    text = text.substr(0, kLongest);
    auto end = text.begin();
    if (utf8::find_invalid(text.begin(), text.end()) != text.begin()) {
        utf8::unchecked::next(end);
    }
    return static_cast<std::size_t>(end - text.begin());
}

bool isUtf8(std::string_view text) {
    return utf8::is_valid(text.begin(), text.end());
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t size = characterBytes(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(size, 1));
        const std::uint32_t point =
            size == 0 ? static_cast<unsigned char>(text[0])
                      : static_cast<std::uint32_t>(utf8::unchecked::peek_next(text.begin()));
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

void dropRepeats(std::vector<std::string>& lines) {
    std::set<std::string> seen;
    std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

} // namespace syncscope::recorder
