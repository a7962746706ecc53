#include <syncscope/recorder/text/json_writer.hpp>

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace syncscope::recorder {
namespace {

void appendJsonString(std::string& json, std::string_view text) {
    json += '"';
    const auto plain = std::ranges::find_if(text, [](char byte) {
        return static_cast<signed char>(byte) < ' ' || byte == '"' || byte == '\\' ||
               byte == '\x7F';
    });
    json.append(text.data(), static_cast<std::size_t>(plain - text.begin()));
    text = {plain, text.end()};
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text[0]);
        const std::size_t size = byte < 0x80 ? 1 : characterBytes(text);
        if (byte == '"' || byte == '\\') {
            json.append({'\\', text[0]});
        } else if (byte < 0x20 || byte == 0x7F) {
            json += fmt::format("\\u{:04x}", byte);
        } else if (size == 1) {
            json += text[0];
        } else if (size == 2 && byte == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0) {
            // Terminals obey these controls too.
            json += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[1]));
        } else {
            json += size == 0 ? "\uFFFD" : text.substr(0, size);
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    json += '"';
}

template <class T>
void appendJsonNumber(std::string& json, T number) {
    std::array<char, 32> digits;
    json.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

} // namespace

void JsonWriter::separate() {
    if (!afterKey_ && depth_ > 0) {
        if (!isFirst_) {
            text_ += ',';
        }
        if (style_ == Style::Indented) {
            text_.append("\n").append(2 * depth_, ' ');
        }
    }
    afterKey_ = false;
    isFirst_ = false;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text_ += style_ == Style::Indented ? ": " : ":";
    afterKey_ = true;
    return *this;
}

void JsonWriter::value(std::string_view text) {
    separate();
    appendJsonString(text_, text);
}

void JsonWriter::value(double number) {
    if (!std::isfinite(number)) {
        value(std::nullopt);
    } else if (number == 0 && std::signbit(number)) {
        literal("-0.0");
    } else if (std::abs(number) < 1e15 && number == std::trunc(number)) {
        signedValue(static_cast<std::int64_t>(number));
    } else if (std::abs(number) >= 1e15) {
        // Written out in full, it could pass for an integer too large to read.
        literal(fmt::format("{:.16e}", number));
    } else {
        separate();
        appendJsonNumber(text_, number);
    }
}

void JsonWriter::signedValue(std::int64_t number) {
    separate();
    appendJsonNumber(text_, number);
}

void JsonWriter::unsignedValue(std::uint64_t number) {
    separate();
    appendJsonNumber(text_, number);
}

void JsonWriter::literal(std::string_view text) {
    separate();
    text_ += text;
}

void JsonWriter::open(char bracket) {
    literal({&bracket, 1});
    ++depth_;
    isFirst_ = true;
}

void JsonWriter::close(char bracket) {
    --depth_;
    if (style_ == Style::Indented && !isFirst_) {
        text_.append("\n").append(2 * depth_, ' ');
    }
    text_ += bracket;
    isFirst_ = false;
    if (depth_ == 0) {
        text_ += '\n';
    }
}

} // namespace syncscope::recorder
