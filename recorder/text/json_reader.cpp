#include "text/json_reader.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace syncscope::recorder {
namespace {

/// Puts quotes around NaN and infinity as Python and printf write them, which JSON does not allow.
std::string withNonFiniteQuoted(std::string_view text) {
    constexpr std::array<std::string_view, 8> kWords{"NaN",  "Infinity", "-Infinity", "-nan(ind)",
                                                     "-nan", "nan",      "-inf",      "inf"};
    std::string quoted;
    bool inString = false;
    while (!text.empty()) {
        const auto word = inString ? kWords.end() : std::ranges::find_if(kWords, [&](auto each) {
            return text.starts_with(each);
        });
        const std::size_t size = word != kWords.end()          ? word->size()
                                 : inString && text[0] == '\\' ? 2
                                                               : 1;
        if (word == kWords.end()) {
            inString = inString != (text[0] == '"');
            quoted += text.substr(0, size);
        } else {
            quoted += fmt::format("\"{}\"", word->starts_with("-nan") ? "nan" : *word);
        }
        text.remove_prefix(std::min(size, text.size()));
    }
    return quoted;
}

} // namespace

struct JsonAccess {
    static simdjson::dom::element of(const JsonValue& value) {
        return std::bit_cast<simdjson::dom::element>(value.element_);
    }

    static JsonValue wrap(simdjson::dom::element element) {
        JsonValue value;
        value.element_ = std::bit_cast<decltype(value.element_)>(element);
        return value;
    }

    template <class T>
    static T get(const JsonValue& value, std::string_view what) {
        T result{};
        if (of(value).get(result) != simdjson::SUCCESS) {
            value.refuse(what);
        }
        return result;
    }

    template <class T>
    static T whole(const JsonValue& value, std::string_view what) {
        T result = 0;
        if (of(value).get(result) == simdjson::SUCCESS) {
            return result;
        }
        if (value.isText()) {
            const std::string_view digits = value.text();
            const char* const last = digits.data() + digits.size();
            const auto [end, error] = std::from_chars(digits.data(), last, result);
            if (error == std::errc() && end == last) {
                return result;
            }
        }
        const auto real = get<double>(value, what);
        if (real != std::trunc(real) || std::abs(real) >= 0x1p53 ||
            (std::is_unsigned_v<T> && real < 0)) {
            value.refuse(what);
        }
        return static_cast<T>(real);
    }
};

JsonValue::Type JsonValue::type() const {
    switch (JsonAccess::of(*this).type()) {
    case simdjson::dom::element_type::NULL_VALUE:
        return Type::Null;
    case simdjson::dom::element_type::BOOL:
        return Type::Bool;
    case simdjson::dom::element_type::STRING:
        return Type::Text;
    case simdjson::dom::element_type::ARRAY:
        return Type::Array;
    case simdjson::dom::element_type::OBJECT:
        return Type::Object;
    default:
        return Type::Number;
    }
}

bool JsonValue::isWhole() const {
    const simdjson::dom::element_type type = JsonAccess::of(*this).type();
    return type == simdjson::dom::element_type::INT64 ||
           type == simdjson::dom::element_type::UINT64;
}

bool JsonValue::boolean() const {
    return JsonAccess::get<bool>(*this, "true or false");
}

double JsonValue::number() const {
    return JsonAccess::get<double>(*this, "a number");
}

std::int64_t JsonValue::integer() const {
    return JsonAccess::whole<std::int64_t>(*this, "a whole number");
}

std::uint64_t JsonValue::unsignedInteger() const {
    return JsonAccess::whole<std::uint64_t>(*this, "a whole number that is not negative");
}

std::string_view JsonValue::text() const {
    return JsonAccess::get<std::string_view>(*this, "a string");
}

std::vector<JsonValue> JsonValue::elements() const {
    const auto array = JsonAccess::get<simdjson::dom::array>(*this, "an array");
    std::vector<JsonValue> values;
    values.reserve(array.size());
    for (const simdjson::dom::element element : array) {
        values.push_back(JsonAccess::wrap(element));
    }
    return values;
}

std::string JsonValue::spelling() const {
    return simdjson::minify(JsonAccess::of(*this));
}

void JsonValue::refuse(std::string_view what) const {
    throw Error(fmt::format("it needs {}, not {}", what, excerpt(spelling())));
}

JsonObject::JsonObject(JsonValue value) {
    const auto object = JsonAccess::get<simdjson::dom::object>(value, "an object");
    members_.reserve(object.size());
    for (const simdjson::dom::key_value_pair member : object) {
        members_.push_back({member.key, JsonAccess::wrap(member.value)});
    }
}

std::optional<JsonValue> JsonObject::find(std::string_view name) {
    for (std::size_t tried = 0; tried < members_.size(); ++tried) {
        next_ = next_ < members_.size() ? next_ : 0;
        Member& member = members_[next_++];
        if (member.name == name) {
            member.taken = true;
            return member.value;
        }
    }
    return std::nullopt;
}

JsonValue JsonObject::need(std::string_view name) {
    const auto value = find(name);
    if (!value) {
        throw Error(fmt::format("'{}' is missing", excerpt(name)));
    }
    return *value;
}

std::optional<JsonValue> JsonObject::peek(std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &Member::name);
    return found == members_.end() ? std::nullopt : std::optional(found->value);
}

bool JsonObject::has(std::string_view name) const {
    const auto value = peek(name);
    return value && !value->isNull();
}

void JsonObject::rename(std::string_view from, std::string_view to) {
    const auto found = std::ranges::find(members_, from, &Member::name);
    if (found != members_.end() && !peek(to)) {
        found->name = to;
    }
}

void JsonObject::refuseRepeats() const {
    for (const Member& member : members_) {
        if (member.taken && std::ranges::any_of(members_, [&](const Member& other) {
                return !other.taken && other.name == member.name;
            })) {
            throw Error(fmt::format("'{}' is there twice", excerpt(member.name)));
        }
    }
}

struct JsonParser::Impl {
    simdjson::dom::parser parser;
    std::string padded;
};

JsonParser::JsonParser() : impl_(std::make_unique<Impl>()) {}
JsonParser::~JsonParser() = default;

JsonValue JsonParser::parse(std::string_view text) {
    impl_->padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    simdjson::dom::element root;
    const auto error = impl_->parser.parse(impl_->padded.data(), text.size(), false).get(root);
    if (error == simdjson::UTF8_ERROR) {
        throw Error("it is not UTF-8; save the file as UTF-8");
    }
    if (error != simdjson::SUCCESS) {
        if (const std::string quoted = withNonFiniteQuoted(text); quoted != text) {
            return parse(quoted);
        }
        throw Error(fmt::format("it is not valid JSON: {}", simdjson::error_message(error)));
    }
    return JsonAccess::wrap(root);
}

} // namespace syncscope::recorder
