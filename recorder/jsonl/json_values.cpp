#include "jsonl/json_values.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr double kPlainNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::optional<std::uint64_t> fromHexadecimal(std::string_view digits) {
    std::uint64_t number = 0;
    const char* const last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(digits.data(), last, number, 16);
    return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

} // namespace

void writeReal(JsonWriter& json, double number) {
    if (std::isfinite(number)) {
        json.value(number);
    } else if (std::isinf(number)) {
        json.value(number > 0 ? "inf" : "-inf");
    } else if (Value::real(number) == Value::real(kPlainNan)) {
        json.value("nan");
    } else {
        json.value(fmt::format("nan:{:x}", Value::real(number).bits));
    }
}

double readReal(JsonValue json) {
    if (!json.isText()) {
        return json.number();
    }
    const std::string word = lowerCase(json.text());
    if (word == "inf" || word == "infinity" || word == "-inf" || word == "-infinity") {
        return word[0] == '-' ? -kInfinity : kInfinity;
    }
    const auto bits = word.starts_with("nan:") ? fromHexadecimal(word.substr(4)) : std::nullopt;
    if (bits && std::isnan(Value{*bits}.asReal())) {
        return Value{*bits}.asReal();
    }
    if (word == "nan") {
        return kPlainNan;
    }
    const auto number = decimalIn(word);
    if (!number) {
        json.refuse("a number");
    }
    return *number;
}

std::optional<double> decimalIn(std::string_view text) {
    double number = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

std::string squeezed(std::string_view name) {
    std::string letters = lowerCase(name);
    std::erase_if(letters, [](char letter) {
        return letter == '_' || letter == '.' || letter == '-' || letter == ' ';
    });
    return letters;
}

void writeText(JsonWriter& json, std::string_view text) {
    if (isUtf8(text)) {
        json.value(text);
        return;
    }
    std::string digits;
    for (const char byte : text) {
        digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    json.object([&] { json.member("hex", digits); });
}

std::string readText(JsonValue json) {
    if (json.type() != JsonValue::Type::Object) {
        return std::string(json.text());
    }
    const std::string_view digits = JsonObject(json).need("hex").text();
    std::string text;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        const auto byte = fromHexadecimal(digits.substr(at, 2));
        if (!byte || digits.size() % 2 != 0) {
            json.refuse("two hexadecimal digits for each byte");
        }
        text += static_cast<char>(*byte);
    }
    return text;
}

void writeBits(JsonWriter& json, std::uint32_t bits, std::span<const std::string> names) {
    json.array([&] {
        for (std::uint32_t bit = 0; bit < 32; ++bit) {
            if ((bits >> bit & 1U) != 0) {
                bit < names.size() ? json.value(names[bit]) : json.value(bit);
            }
        }
    });
}

std::uint32_t readBits(JsonValue json, std::span<const std::string> names) {
    std::uint32_t bits = 0;
    for (const JsonValue element : json.elements()) {
        const bool isNumber = !element.isText() && element.unsignedInteger() < 32;
        bits |= 1U << (isNumber ? element.unsignedInteger() : readChoice(element, names));
    }
    return bits;
}

std::size_t readChoice(JsonValue json, std::span<const std::string> names) {
    const auto found = json.isText() ? std::ranges::find(names, json.text()) : names.end();
    if (found == names.end()) {
        constexpr std::size_t kMostListed = 24;
        json.refuse("one of " + joined(names.first(std::min(names.size(), kMostListed))) +
                    (names.size() > kMostListed ? ", ..." : ""));
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::span<const std::string> rowFlagNames() {
    static const std::array<std::string, 3> names{"spawned", "removed", "teleported"};
    return names;
}

} // namespace syncscope::recorder
