#pragma once

// What a rule has to say, as data. findings/wording.hpp turns it into text, and only for the few
// occurrences that a finding tells of.

#include <syncscope/schema/value.hpp>

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace syncscope::recorder::diagnosis {

/// A distance, in the unit of the game's positions.
struct Length {
    double value = 0;
};

/// A number that is shown to about three digits.
struct Amount {
    double value = 0;
};

/// Such as "drone 7".
struct EntityName {
    EntityId entity;
    std::uint16_t kind = 0;
};

/// One slot of a kind of entity. It is shown by its name.
struct FieldRef {
    std::uint16_t kind = 0;
    std::size_t slot = 0;

    friend auto operator<=>(FieldRef, FieldRef) = default;
};

/// A value with its unit, shown with enough digits to tell it from `against`.
struct FieldValue {
    FieldRef field;
    Value value;
    std::optional<Value> against;
};

/// A pattern in the syntax of fmt, and a term for each of its placeholders.
struct Sentence {
    using Term = std::variant<std::int64_t, double, std::string, Micros, Length, Amount, EntityName,
                              FieldRef, FieldValue, std::shared_ptr<const Sentence>>;

    Sentence() = default;
    /// The pattern must be a literal: a recording's text may only be a term.
    Sentence(const char* literal) : pattern(literal) {}

    [[nodiscard]] bool empty() const { return *pattern == '\0'; }

    const char* pattern = "";
    std::vector<Term> terms;
};

template <class T>
Sentence::Term termOf(const T& value) {
    if constexpr (std::is_same_v<T, Sentence>) {
        return std::make_shared<const Sentence>(value);
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<std::int64_t>(value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        return std::string(value);
    } else if constexpr (std::is_convertible_v<T, Micros>) {
        return Micros(value);
    } else {
        return value;
    }
}

template <class... Terms>
Sentence say(const char* pattern, const Terms&... terms) {
    Sentence sentence(pattern);
    sentence.terms = {termOf(terms)...};
    return sentence;
}

inline Sentence operator+(const Sentence& first, const Sentence& second) {
    return say("{}{}", first, second);
}

inline Sentence& operator+=(Sentence& first, const Sentence& second) {
    return first = first + second;
}

} // namespace syncscope::recorder::diagnosis
