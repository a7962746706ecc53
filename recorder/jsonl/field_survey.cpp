#include "jsonl/field_survey.hpp"

#include "jsonl/json_fields.hpp"
#include "jsonl/json_rows.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace syncscope::recorder {
namespace {

bool namesRotation(std::string_view path) {
    constexpr std::array<std::string_view, 6> kNames{"rot",  "rotation",   "orientation",
                                                     "quat", "quaternion", "transformrotation"};
    return std::ranges::count(kNames, squeezed(path)) > 0;
}

bool isNested(JsonValue json) {
    return json.type() == JsonValue::Type::Array || json.type() == JsonValue::Type::Object;
}

bool isQuaternion(const JsonObject& json) {
    return json.members().size() == 4 && std::ranges::all_of(kAxisLetters, [&](char axis) {
               return std::ranges::any_of(json.members(), [&](const JsonObject::Member& member) {
                   return squeezed(member.name) == std::string(1, axis) && !isNested(member.value);
               });
           });
}

/// A position needs two axes. With x and z alone, z is the second.
void completePosition(std::vector<Field>& fields) {
    const auto with = [&](Role role) { return std::ranges::find(fields, role, &Field::role); };
    if (with(Role::PositionY) == fields.end() && with(Role::PositionZ) != fields.end()) {
        with(Role::PositionZ)->role = Role::PositionY;
    }
    if (with(Role::PositionX) == fields.end() || with(Role::PositionY) == fields.end()) {
        for (Field& field : fields) {
            const bool isAxis = field.role >= Role::PositionX && field.role <= Role::PositionZ;
            field.role = isAxis ? Role::None : field.role;
        }
    }
}

} // namespace

Role roleOfFieldName(std::string_view name) {
    static const std::map<std::string, Role> roles{
        {"x", Role::PositionX}, {"y", Role::PositionY},     {"z", Role::PositionZ},
        {"yaw", Role::Facing},  {"team", Role::Team},       {"radius", Role::Radius},
        {"hp", Role::Health},   {"health", Role::Health},   {"name", Role::Label},
        {"label", Role::Label}, {"maxhp", Role::MaxHealth}, {"maxhealth", Role::MaxHealth}};
    const auto found = roles.find(squeezed(name));
    return found == roles.end() ? Role::None : found->second;
}

void FieldSurvey::add(const JsonObject& json) {
    ++rows_;
    for (const JsonObject::Member& member : json.members()) {
        if (!member.taken && !member.name.empty()) {
            addMember(std::string(member.name), member.value);
        }
    }
}

void FieldSurvey::addMember(const std::string& path, JsonValue json) {
    if (!isNested(json)) {
        addScalar(path, json);
        return;
    }
    if (json.type() == JsonValue::Type::Object) {
        const JsonObject object(json);
        const bool isRotation = namesRotation(path) && isQuaternion(object);
        for (const JsonObject::Member& member : object.members()) {
            if (isRotation) {
                column(path, 4).seen |= kQuaternion;
            } else {
                addMember(fmt::format("{}_{}", path, member.name), member.value);
            }
        }
        return;
    }
    const std::vector<JsonValue> elements = json.elements();
    const bool isList = std::ranges::none_of(elements, isNested);
    const bool isPosition = elements.size() <= 3 && axisOfPath(squeezed(path) + 'x') != 0;
    for (std::size_t at = 0; at < elements.size(); ++at) {
        if (!isList) {
            addMember(fmt::format("{}_{}", path, at), elements[at]);
        } else if (isPosition) {
            addScalar(fmt::format("{}_{}", path, kAxisLetters[at]), elements[at]);
        } else {
            Column& list = column(path, elements.size());
            addValue(list, elements[at]);
            list.seen |= elements.size() == 4 && namesRotation(path) ? unsigned{kQuaternion} : 0U;
        }
    }
}

void FieldSurvey::addScalar(const std::string& path, JsonValue json) {
    if (json.isNull()) {
        return;
    }
    // Every spelling of the position is one field, except for a second position in one row.
    std::string name = path;
    if (const char axis = byName_.contains(path) ? '\0' : axisOfPath(squeezed(path))) {
        const auto known = byName_.find(std::string_view(&axis, 1));
        if (known == byName_.end() || columns_[known->second].lastRow != rows_) {
            name = axis;
        }
    }
    Column& found = column(name, 1);
    found.lastRow = rows_;
    addValue(found, json);
}

FieldSurvey::Column& FieldSurvey::column(const std::string& name, std::size_t count) {
    const auto [place, isNew] = byName_.try_emplace(name, columns_.size());
    if (isNew) {
        columns_.push_back({.name = name, .count = 0});
    }
    Column& found = columns_[place->second];
    slots_ += std::max(count, found.count) - found.count;
    found.count = std::max(count, found.count);
    if (slots_ > kMaxSlots) {
        throw Error(fmt::format("with '{}', one kind or type has more than the limit of {} values; "
                                "leave some out, or list the ones to keep in a description",
                                excerpt(name), kMaxSlots));
    }
    return found;
}

void FieldSurvey::addValue(Column& column, JsonValue json) {
    std::optional<double> number;
    if (json.type() == JsonValue::Type::Bool) {
        column.seen |= kBool;
    } else if (json.type() == JsonValue::Type::Number) {
        number = json.number();
        column.seen |= !json.isWhole()                                           ? kReal
                       : *number >= 0x1p62 && json.unsignedInteger() > INT64_MAX ? kHuge
                                                                                 : kWhole;
    } else if (json.isText()) {
        // Without a point, "1e5" is as likely a name as a number.
        const std::string_view text = json.text();
        number = decimalIn(text);
        const bool isWord = number && (std::isnan(*number) || text.back() > '9');
        column.seen |= !number || (std::isnan(*number) && text.size() != 3) ? kWords
                       : isWord || text.find('.') != text.npos              ? kRealText
                                                                            : kDigits;
    }
    if (number && std::isfinite(*number)) {
        column.least = std::min(column.least, *number);
        column.greatest = std::max(column.greatest, *number);
    }
}

void FieldSurvey::merge(const FieldSurvey& other) {
    for (const Column& theirs : other.columns_) {
        Column& ours = column(theirs.name, theirs.count);
        ours.seen |= theirs.seen;
        ours.least = std::min(ours.least, theirs.least);
        ours.greatest = std::max(ours.greatest, theirs.greatest);
    }
}

FieldType FieldSurvey::typeOf(const Column& column, Role role) {
    const unsigned seen = column.seen;
    const bool isMeasure = role == Role::Health || role == Role::MaxHealth;
    if (role != Role::None && role != Role::Team && role != Role::Label && !isMeasure) {
        return role == Role::Facing ? FieldType::Angle : FieldType::Real;
    }
    const bool hasReals = (seen & (kReal | kRealText)) != 0;
    const bool hasStrings = (seen & (kDigits | kRealText)) != 0;
    if ((seen & kWords) != 0 || (hasStrings && role == Role::Label) ||
        (!hasReals && !isMeasure && (seen & (kDigits | kHuge)) != 0)) {
        return FieldType::Text;
    }
    return hasReals || hasStrings || (seen & kHuge) != 0 ? FieldType::Real
           : seen == kBool                               ? FieldType::Bool
                                                         : FieldType::Integer;
}

std::vector<Field> FieldSurvey::fields(bool ofEntity, const JsonUnits& units,
                                       std::vector<std::string>& notes) const {
    std::vector<Field> fields;
    for (const Column& column : columns_) {
        Role role = (column.seen & kQuaternion) != 0 && column.count == 4 ? Role::Orientation
                    : column.count == 1 ? roleOfFieldName(column.name)
                                        : Role::None;
        const bool isName = role == Role::Team || role == Role::Label;
        const bool isAxis = role >= Role::PositionX && role <= Role::PositionZ;
        // A word in a position is a fault, which reading it as a real then names.
        const bool suits =
            isName ? (column.seen & kBool) == 0 : isAxis || (column.seen & (kWords | kBool)) == 0;
        if (!suits || std::ranges::count(fields, role, &Field::role) > 0 ||
            (!ofEntity && role != Role::Orientation)) {
            role = Role::None;
        }
        Field& field = fields.emplace_back(Field{.name = column.name,
                                                 .type = typeOf(column, role),
                                                 .count = static_cast<std::uint16_t>(column.count),
                                                 .unit = isAxis && ofEntity ? units.position : "",
                                                 .role = role});
        if (field.type == FieldType::Text && !isName && (column.seen & (kWhole | kReal)) != 0 &&
            (column.seen & (kWords | kDigits)) != 0) {
            notes.push_back(fmt::format("'{}' holds both numbers and strings, so it is all read as "
                                        "text; write null where it has no value",
                                        excerpt(field.name)));
        }
        if (field.type == FieldType::Angle) {
            const bool inRadians = units.yawInRadians.value_or(false);
            const double turn = inRadians ? 2 * std::numbers::pi : 360;
            field.unit = inRadians ? "rad" : "deg";
            field.min = column.least < 0 ? -turn / 2 : 0;
            field.max = field.min + turn;
            if (!units.yawInRadians && column.greatest - column.least > 1 &&
                std::max(-column.least, column.greatest) < 6.3) {
                notes.emplace_back("yaw was read as degrees, but never passes 6.3; if it is in "
                                   "radians, import again with --yaw radians");
            }
        }
    }
    completePosition(fields);
    return fields;
}

} // namespace syncscope::recorder
