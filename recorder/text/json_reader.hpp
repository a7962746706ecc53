#pragma once

// Reads JSON, with simdjson behind it. A value of the wrong type is an Error that says what was
// needed; callers add where it stood.

#include <syncscope/schema/error.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

class JsonValue {
public:
    enum class Type : std::uint8_t { Null, Bool, Number, Text, Array, Object };

    [[nodiscard]] Type type() const;
    [[nodiscard]] bool isNull() const { return type() == Type::Null; }
    [[nodiscard]] bool isText() const { return type() == Type::Text; }
    /// A number that is written without a point or an exponent.
    [[nodiscard]] bool isWhole() const;

    [[nodiscard]] bool boolean() const;
    [[nodiscard]] double number() const;
    /// These two also take digits in a string, as languages without 64-bit integers write them.
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] std::uint64_t unsignedInteger() const;
    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] std::vector<JsonValue> elements() const;
    /// As JSON.
    [[nodiscard]] std::string spelling() const;

    /// Throws the Error "it needs WHAT, not VALUE".
    [[noreturn]] void refuse(std::string_view what) const;

private:
    friend struct JsonAccess;
    std::array<std::uint64_t, 2> element_{};
};

/// Throws the Error "'NAME': CAUSE" in place of one that `read` throws.
auto withinMember(std::string_view name, auto read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error("'" + std::string(name) + "': " + error.what());
    }
}

/// Hands out an object's members by name, and knows which nobody asked for.
class JsonObject {
public:
    struct Member {
        std::string_view name;
        JsonValue value;
        bool taken = false;
    };

    explicit JsonObject(JsonValue value);

    std::optional<JsonValue> find(std::string_view name);
    /// As find(), without counting it as asked for.
    [[nodiscard]] std::optional<JsonValue> peek(std::string_view name) const;
    /// Whether it is there and not null.
    [[nodiscard]] bool has(std::string_view name) const;
    /// Throws if it is absent.
    JsonValue need(std::string_view name);

    /// Calls `use(value)` if the member is there and not null.
    void read(std::string_view name, auto use) {
        if (const auto value = find(name); value && !value->isNull()) {
            withinMember(name, [&] { use(*value); });
        }
    }

    /// Does nothing if `to` is there already. `to` must outlive the object.
    void rename(std::string_view from, std::string_view to);

    /// Throws for a second member of a name that was asked for.
    void refuseRepeats() const;

    [[nodiscard]] const std::vector<Member>& members() const { return members_; }

private:
    std::vector<Member> members_;
    std::size_t next_ = 0; ///< Members mostly come in the order in which they are asked for.
};

class JsonParser {
public:
    JsonParser();
    ~JsonParser();

    /// The value, and all that it gives, is valid until the next call.
    JsonValue parse(std::string_view text);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder
