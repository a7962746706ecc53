#include <syncscope/schema/description.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope {
namespace {

/// The decimals that tell one multiple of `step` from the next: all of them where they end soon.
int decimalsOf(double step) {
    const int needed = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
    for (int decimals = needed; decimals <= needed + 2; ++decimals) {
        const double scaled = step * std::pow(10.0, decimals);
        if (std::abs(scaled - std::round(scaled)) < 1e-6) {
            return decimals;
        }
    }
    return needed + 1;
}

} // namespace

double Field::number(Value value) const {
    if (isReal() || value.isAbsent()) {
        return value.asReal();
    }
    return type == FieldType::Entity ? static_cast<double>(value.bits)
                                     : static_cast<double>(value.asInteger());
}

double Field::difference(Value from, Value to) const {
    if (from.isAbsent() || to.isAbsent()) {
        return Value::absent().asReal();
    }
    if (type == FieldType::Text) {
        return from == to ? 0 : 1;
    }
    if (!isReal()) {
        // Subtract first: large integers that differ may round to the same double.
        const bool rises =
            type == FieldType::Entity ? to.bits >= from.bits : to.asInteger() >= from.asInteger();
        return rises ? static_cast<double>(to.bits - from.bits)
                     : -static_cast<double>(from.bits - to.bits);
    }
    const double straight = to.asReal() - from.asReal();
    return type == FieldType::Angle ? std::remainder(straight, max - min) : straight;
}

std::string Field::text(Value value) const {
    if (value.isAbsent()) {
        return "absent";
    }
    switch (type) {
    case FieldType::Real:
    case FieldType::Angle:
        return step > 0 ? fmt::format("{:.{}f}", value.asReal(), decimalsOf(step))
                        : fmt::format("{}", value.asReal());
    case FieldType::Bool:
        return value.bits != 0 ? "true" : "false";
    case FieldType::Entity:
        return value.asEntity() == kNoEntity ? "none" : std::to_string(value.bits);
    case FieldType::Text:
        return value.bits == 0 ? "" : fmt::format("#{:016x}", value.bits);
    case FieldType::Enum:
    case FieldType::Integer:
        break;
    }
    return value.bits < enumerants.size() ? enumerants[value.bits]
                                          : std::to_string(value.asInteger());
}

std::size_t Layout::width() const {
    return firstSlot(fields.size());
}

std::optional<std::size_t> Layout::findField(std::string_view fieldName) const {
    for (std::size_t field = 0; field < fields.size(); ++field) {
        if (fields[field].name == fieldName) {
            return field;
        }
    }
    return std::nullopt;
}

std::size_t Layout::firstSlot(std::size_t field) const {
    std::size_t slot = 0;
    for (std::size_t before = 0; before < field; ++before) {
        slot += fields[before].count;
    }
    return slot;
}

std::optional<std::size_t> Layout::findSlot(Role role) const {
    for (std::size_t field = 0; field < fields.size(); ++field) {
        if (fields[field].role == role) {
            return firstSlot(field);
        }
    }
    return std::nullopt;
}

} // namespace syncscope
