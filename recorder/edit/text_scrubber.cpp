#include "edit/text_scrubber.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// A secret this long is no part of an ordinary word, so it is also replaced within one.
constexpr std::size_t kUnmistakableBytes = 8;

bool isWordByte(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// The bytes of the IP address, with any port, that starts a text in lower case; 0 if none does.
std::size_t addressBytes(std::string_view text) {
    const auto run = [&](std::string_view bytes) {
        const std::string_view found = text.substr(0, text.find_first_not_of(bytes));
        return found.substr(0, found.find_last_not_of('.') + 1);
    };
    const std::string_view v6 = run("0123456789abcdef:.");
    const auto colons = std::ranges::count(v6, ':');
    if (v6.size() > 2 && (colons >= 5 || v6.find("::") != std::string_view::npos)) {
        return v6.size();
    }
    const std::string_view v4 = run("0123456789:.");
    return std::ranges::count(v4, '.') == 3 && v4.size() >= 7 ? v4.size() : 0;
}

} // namespace

void TextScrubber::addSecret(std::string_view secret) {
    secrets_.insert(lowerCase(trimmed(secret)));
}

std::size_t TextScrubber::secretBytes(std::string_view text, bool startsWord) const {
    std::size_t longest = 0;
    for (std::size_t size = 1; size <= text.size(); ++size) {
        const auto next = secrets_.lower_bound(text.substr(0, size));
        if (next == secrets_.end() || !next->starts_with(text.substr(0, size))) {
            break;
        }
        const bool endsWord =
            size == text.size() || !isWordByte(text[size]) || !isWordByte(text[size - 1]);
        if (next->size() == size && ((startsWord && endsWord) || size >= kUnmistakableBytes)) {
            longest = size;
        }
    }
    return longest;
}

std::string TextScrubber::scrubbed(std::string_view text) const {
    const std::string lower = lowerCase(text);
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = std::string_view(lower).substr(at);
        const bool startsWord = at == 0 || !isWordByte(text[at - 1]) || !isWordByte(text[at]);
        const std::size_t hidden =
            std::max(startsWord ? addressBytes(rest) : 0, secretBytes(rest, startsWord));
        result += hidden > 0 ? kRedacted : text.substr(at, 1);
        at += std::max<std::size_t>(hidden, 1);
    }
    return result;
}

} // namespace syncscope::recorder
