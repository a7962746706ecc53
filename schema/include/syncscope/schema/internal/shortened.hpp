#pragma once

#include <string_view>

namespace syncscope {

/// At most `maxBytes` of a text, without splitting a UTF-8 character. What a game links takes on no
/// text library for this.
constexpr std::string_view shortened(std::string_view text, std::size_t maxBytes) {
    if (text.size() <= maxBytes) {
        return text;
    }
    while (maxBytes > 0 && (static_cast<unsigned char>(text[maxBytes]) & 0xC0U) == 0x80) {
        --maxBytes;
    }
    return text.substr(0, maxBytes);
}

} // namespace syncscope
