#include "jsonl/json_fields.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder {
namespace {

/// Whether a value is one slot's worth for the field.
bool isOneValue(JsonValue json, const Field& field) {
    if (json.type() != JsonValue::Type::Object) {
        return json.type() != JsonValue::Type::Array;
    }
    const JsonObject object(json);
    return (field.type == FieldType::Text && (object.has("hex") || object.has("key"))) ||
           (field.type == FieldType::Entity && object.has("hex"));
}

} // namespace

void writeValue(JsonWriter& json, const Field& field, Value value, const FindWords& findWords) {
    const std::vector<std::string>& names = field.enumerants;
    if (field.type == FieldType::Entity) {
        // Null is taken, so an absent reference that cannot be left out goes as its bits.
        writeKey(json, NameSubject::Entity, value.bits, findWords);
    } else if (value.isAbsent()) {
        json.value(std::nullopt);
    } else if (field.isReal()) {
        writeReal(json, value.asReal());
    } else if (field.type == FieldType::Text) {
        writeKey(json, NameSubject::Text, value.bits, findWords);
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

Value readValue(JsonValue json, const Field& field, NameBook& names) {
    const JsonValue::Type type = json.type();
    if (field.type == FieldType::Entity) {
        return {names.keyOf(NameSubject::Entity, json)};
    }
    if (type == JsonValue::Type::Null) {
        return Value::absent();
    }
    if (field.type == FieldType::Text) {
        return {names.keyOf(NameSubject::Text, json)};
    }
    if (type == JsonValue::Type::Bool && field.type != FieldType::Enum &&
        field.role == Role::None) {
        const int truth = json.boolean() ? 1 : 0;
        return field.isReal() ? Value::real(truth) : Value::integer(truth);
    }
    if (field.isReal()) {
        return Value::real(readReal(json));
    }
    if (field.type == FieldType::Bool && type != JsonValue::Type::Number) {
        return Value::integer(json.boolean() ? 1 : 0);
    }
    if (field.type == FieldType::Enum && json.isText()) {
        return Value{readChoice(json, field.enumerants)};
    }
    return Value::integer(json.integer());
}

void writeRow(JsonWriter& json, const Layout& layout, std::span<const Value> values,
              const FindWords& findWords) {
    json.object([&] {
        for (const Field& field : layout.fields) {
            std::span<const Value> given = values.first(field.count);
            values = values.subspan(field.count);
            while (!given.empty() && given.back().isAbsent()) {
                given = given.first(given.size() - 1);
            }
            if (given.empty()) {
                continue;
            }
            json.key(field.name);
            const auto writeAll = [&] {
                for (const Value value : given) {
                    writeValue(json, field, value, findWords);
                }
            };
            field.count == 1 ? writeAll() : json.array(writeAll);
        }
    });
}

FieldsReader::FieldsReader(const Layout& layout, ReadValue readOne)
    : layout_(layout), readOne_(std::move(readOne)), firstSlots_{0} {
    const auto addPosition = [&](char axis, std::size_t field) {
        for (const std::string_view name : kPositionNames) {
            byAlias_.try_emplace(std::string(name) + axis, Place{field});
        }
    };
    for (std::size_t index = 0; index < layout.fields.size(); ++index) {
        const Field& field = layout.fields[index];
        firstSlots_.push_back(firstSlots_.back() + field.count);
        byName_.emplace(field.name, index);
        const std::string name = squeezed(field.name);
        if (field.count == 1) {
            byAlias_.try_emplace(name, Place{index});
        }
        for (std::size_t at = 0; at < field.count && field.count <= kAxisLetters.size(); ++at) {
            byAlias_.try_emplace(name + kAxisLetters[at], Place{index, at});
        }
    }
    for (const char axis : kAxisLetters.substr(0, 3)) {
        if (const auto named = byAlias_.find(std::string(1, axis)); named != byAlias_.end()) {
            addPosition(axis, named->second.field);
        }
    }
    for (std::size_t index = 0; index < layout.fields.size(); ++index) {
        const Role role = layout.fields[index].role;
        if (role == Role::PositionX || role == Role::PositionY || role == Role::PositionZ) {
            addPosition(role == Role::PositionX ? 'x' : role == Role::PositionY ? 'y' : 'z', index);
        }
    }
}

bool FieldsReader::read(const JsonObject& json, std::vector<Value>& values, JsonReading reading) {
    const std::size_t width = firstSlots_.back();
    values.resize(values.size() + width, Value::absent());
    row_ = std::span(values).last(width);
    given_.assign(width, 0);
    nextField_ = 0;
    json.refuseRepeats();
    for (const JsonObject::Member& member : json.members()) {
        if (!member.taken) {
            withinMember(member.name, [&] { readMember(member.name, member.value, reading); });
        }
    }
    return std::ranges::find(given_, 1) != given_.end();
}

void FieldsReader::readMember(std::string_view path, JsonValue json, JsonReading reading) {
    std::optional<std::size_t> field;
    if (nextField_ < layout_.fields.size() && layout_.fields[nextField_].name == path) {
        field = nextField_;
    } else if (const auto named = byName_.find(path); named != byName_.end()) {
        field = named->second;
    }
    if (field && readField(*field, json, reading.names)) {
        nextField_ = *field + 1;
    } else if (json.type() == JsonValue::Type::Object) {
        const JsonObject object(json);
        for (const JsonObject::Member& member : object.members()) {
            readMember(fmt::format("{}_{}", path, member.name), member.value, reading);
        }
    } else if (json.type() == JsonValue::Type::Array) {
        const std::vector<JsonValue> elements = json.elements();
        for (std::size_t at = 0; at < elements.size(); ++at) {
            if (elements.size() > kAxisLetters.size() ||
                !readByAlias(squeezed(path) + kAxisLetters[at], elements[at], reading.names)) {
                readMember(fmt::format("{}_{}", path, at), elements[at], reading);
            }
        }
    } else if (json.isNull()) {
        if (readOne_) {
            readByAlias(squeezed(path), json, reading.names);
        }
    } else if (!readByAlias(squeezed(path), json, reading.names)) {
        reading.unknown.note(path, [&] {
            std::vector<std::string> names;
            for (const Field& known : layout_.fields) {
                names.push_back(known.name);
            }
            return names;
        });
    }
}

bool FieldsReader::readField(std::size_t field, JsonValue json, NameBook& names) {
    const Field& described = layout_.fields[field];
    if (isOneValue(json, described)) {
        if (described.count == 1 || !json.isNull()) {
            put({field}, json, names);
        }
        return true;
    }
    if (json.type() != JsonValue::Type::Array) {
        return false;
    }
    const std::vector<JsonValue> elements = json.elements();
    if (!std::ranges::all_of(elements, [&](auto each) { return isOneValue(each, described); })) {
        return false;
    }
    if (elements.size() > described.count ||
        (described.role == Role::Orientation && !elements.empty() && elements.size() < 4)) {
        json.refuse(described.role == Role::Orientation
                        ? "a quaternion as [x, y, z, w]"
                        : "at most " + counted(described.count, "value"));
    }
    for (std::size_t at = 0; at < elements.size(); ++at) {
        put({field, at}, elements[at], names);
    }
    return true;
}

bool FieldsReader::readByAlias(const std::string& alias, JsonValue json, NameBook& names) {
    const auto place = byAlias_.find(alias);
    if (place == byAlias_.end() || !isOneValue(json, layout_.fields[place->second.field])) {
        return false;
    }
    put(place->second, json, names);
    return true;
}

void FieldsReader::put(Place place, JsonValue json, NameBook& names) {
    const Field& field = layout_.fields[place.field];
    const std::size_t slot = firstSlots_[place.field] + place.element;
    if (std::exchange(given_[slot], 1) != 0) {
        throw Error(fmt::format("the field '{}' is there twice", excerpt(field.name)));
    }
    row_[slot] = readOne_ ? readOne_(json, field) : readValue(json, field, names);
}

} // namespace syncscope::recorder
