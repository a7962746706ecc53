#pragma once

// The JSON form of a row's values. A nested member is the field named by its path, so that
// "vel": {"x": 1} is the field vel_x.

#include "jsonl/json_names.hpp"
#include "jsonl/unknown_members.hpp"

namespace syncscope::recorder {

/// What all the sides of an import share.
struct JsonReading {
    NameBook& names;
    UnknownMembers& unknown;
};

/// The names of a short list's elements, when it is a vector.
inline constexpr std::string_view kAxisLetters = "xyzw";
/// The members whose x, y and z are a row's own, as squeezed() gives them.
inline constexpr std::array<std::string_view, 4> kPositionNames{"pos", "position", "location",
                                                                "transformposition"};

/// By its field's type: an enum by name; an absent value and a reference to nothing as null.
void writeValue(JsonWriter& json, const Field& field, Value value, const FindWords& findWords);
Value readValue(JsonValue json, const Field& field, NameBook& names);

/// An object with a member for each field that is not absent.
void writeRow(JsonWriter& json, const Layout& layout, std::span<const Value> values,
              const FindWords& findWords);

/// Reads rows of one layout, which must outlive it.
class FieldsReader {
public:
    using ReadValue = std::function<Value(JsonValue, const Field&)>;

    /// `readOne` takes the place of readValue(), and is given each null that names a field too.
    explicit FieldsReader(const Layout& layout, ReadValue readOne = {});

    /// Appends a row from the members that are not yet taken. False if none was a field.
    bool read(const JsonObject& json, std::vector<Value>& values, JsonReading reading);

private:
    struct Place {
        std::size_t field = 0;
        std::size_t element = 0;
    };

    void readMember(std::string_view path, JsonValue json, JsonReading reading);
    /// False if the value nests more deeply than the field.
    bool readField(std::size_t field, JsonValue json, NameBook& names);
    bool readByAlias(const std::string& alias, JsonValue json, NameBook& names);
    void put(Place place, JsonValue json, NameBook& names);

    const Layout& layout_;
    ReadValue readOne_;
    std::vector<std::size_t> firstSlots_; ///< By field, and then the width.
    std::unordered_map<std::string_view, std::size_t> byName_;
    std::unordered_map<std::string, Place> byAlias_; ///< By squeezed path.
    std::span<Value> row_;
    std::vector<char> given_;   ///< By slot.
    std::size_t nextField_ = 0; ///< Members mostly come in the order of the fields.
};

} // namespace syncscope::recorder
