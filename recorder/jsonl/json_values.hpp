#pragma once

// The JSON form of single values, each written and read in one place so that nothing is lost.

#include "text/json_reader.hpp"

#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <limits>

namespace syncscope::recorder {

/// A number, or "inf", "-inf", "nan", or "nan:" and the bits in hexadecimal.
void writeReal(JsonWriter& json, double number);
/// It also takes a number in a string, as JavaScript's toFixed() gives.
double readReal(JsonValue json);
std::optional<double> decimalIn(std::string_view text);

/// In lower case and without separators, so that "maxHp", "max_hp" and "Max HP" are equal.
std::string squeezed(std::string_view name);

/// A string, or {"hex": "..."} for bytes that are not UTF-8.
void writeText(JsonWriter& json, std::string_view text);
std::string readText(JsonValue json);

/// The names of the set bits; a bit without a name is its number.
void writeBits(JsonWriter& json, std::uint32_t bits, std::span<const std::string> names);
std::uint32_t readBits(JsonValue json, std::span<const std::string> names);

/// The place of a name among `names`.
std::size_t readChoice(JsonValue json, std::span<const std::string> names);

template <class Enum>
Enum readEnum(JsonValue json) {
    return static_cast<Enum>(readChoice(json, namesOf(Enum())));
}

template <class T>
T readUnsigned(JsonValue json) {
    const std::uint64_t number = json.unsignedInteger();
    if (number > std::numeric_limits<T>::max()) {
        json.refuse("a number up to " + std::to_string(std::numeric_limits<T>::max()));
    }
    return static_cast<T>(number);
}

/// Of EntityRow::flags, by bit.
std::span<const std::string> rowFlagNames();

} // namespace syncscope::recorder
