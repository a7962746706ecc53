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
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, 16);
    return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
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
    if (word != "nan") {
        json.refuse("a number");
    }
    return kPlainNan;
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

void writeValue(JsonWriter& json, const Field& field, Value value) {
    const std::vector<std::string>& names = field.enumerants;
    if (field.isReal()) {
        writeReal(json, value.asReal());
    } else if (field.type == FieldType::Entity) {
        json.value(value.asEntity() == kNoEntity ? std::nullopt : std::optional(value.bits));
    } else if (field.type == FieldType::Bool && value.bits <= 1) {
        json.value(value.bits == 1);
    } else if (field.type == FieldType::Enum && value.bits < names.size() &&
               isUtf8(names[value.bits]) &&
               &*std::ranges::find(names, names[value.bits]) == &names[value.bits]) {
        json.value(names[value.bits]);
    } else {
        json.value(value.asInteger());
    }
}

Value readValue(JsonValue json, const Field& field) {
    if (field.isReal()) {
        return Value::real(readReal(json));
    }
    if (field.type == FieldType::Entity) {
        return json.isNull() ? Value::entity(kNoEntity) : Value{json.unsignedInteger()};
    }
    if (field.type == FieldType::Bool && json.type() != JsonValue::Type::Number) {
        return Value::integer(json.boolean() ? 1 : 0);
    }
    if (field.type == FieldType::Enum && json.isText()) {
        return Value{readChoice(json, field.enumerants)};
    }
    return Value::integer(json.integer());
}

void writeRow(JsonWriter& json, const Layout& layout, std::span<const Value> values) {
    json.object([&] {
        for (const Field& field : layout.fields) {
            json.key(field.name);
            const auto writeAll = [&] {
                for (const Value value : values.first(field.count)) {
                    writeValue(json, field, value);
                }
            };
            field.count == 1 ? writeAll() : json.array(writeAll);
            values = values.subspan(field.count);
        }
    });
}

void readRow(JsonValue json, const Layout& layout, std::vector<Value>& values) {
    JsonObject row(json);
    for (const Field& field : layout.fields) {
        const JsonValue given = row.need(field.name);
        withinMember(field.name, [&] {
            if (field.count == 1) {
                values.push_back(readValue(given, field));
                return;
            }
            const std::vector<JsonValue> elements = given.elements();
            if (elements.size() != field.count) {
                given.refuse(counted(field.count, "value"));
            }
            for (const JsonValue element : elements) {
                values.push_back(readValue(element, field));
            }
        });
    }
    row.refuseOthers();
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
