#include "analysis/comparable_rows.hpp"

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

Field asAngle(Field field) {
    field.type = FieldType::Angle;
    field.unit = "°";
    field.min = 0;
    field.max = 360;
    field.step = degreesOfComponents(field.step);
    field.tolerance = degreesOfComponents(field.tolerance);
    field.threshold = degreesOfComponents(field.threshold);
    if (field.ownerStep) {
        field.ownerStep = degreesOfComponents(*field.ownerStep);
    }
    return field;
}

Value packedOrientation(std::span<const Value> parts) {
    if (const auto rotation = rotationOf(parts)) {
        return pack(*rotation);
    }
    // Zeros are what a hidden or unset field holds. Anything else is a broken quaternion.
    return std::ranges::any_of(parts, &Value::isAbsent) ||
                   std::ranges::all_of(parts, [](Value part) { return part.asReal() == 0; })
               ? Value::absent()
               : Value::real(std::nan(""));
}

} // namespace

double differenceOf(const Field& field, Value from, Value to) {
    if (isMissing(from) || isMissing(to)) {
        return std::nan("");
    }
    if (field.role != Role::Orientation) {
        // Most angles differ by less than half a turn, and need no costly remainder.
        const double straight = to.asReal() - from.asReal();
        return field.type == FieldType::Angle && 2 * std::abs(straight) < field.max - field.min
                   ? straight
                   : field.difference(from, to);
    }
    const auto first = rotationOf({&from, 1});
    const auto second = rotationOf({&to, 1});
    return first && second ? degreesBetween(*first, *second) : std::nan("");
}

ComparableRows::ComparableRows(const RowReader& rows) {
    for (std::size_t index = 0; index < rows.kindCount(); ++index) {
        Kind& kind = kinds_.emplace_back(Kind{rows.slotsOfKind(static_cast<std::uint16_t>(index))});
        for (std::size_t slot = 0; slot < kind.slotList.size();
             slot += kind.slotList[slot].field.count) {
            Field& field = kind.slotList[slot].field;
            if (field.role == Role::Orientation) {
                kind.orientation = slot;
                field = asAngle(field);
                kind.slotList[slot].name = field.name;
            } else if (field.count > 1) {
                kind.lists.push_back({slot, slot + field.count - 1});
            }
        }
        mayRewrite_ = mayRewrite_ || kind.orientation || !kind.lists.empty();
    }
}

std::span<const Value> ComparableRows::row(std::uint16_t kind, std::span<const Value> values,
                                           Arena& arena) const {
    const std::array rows{EntityRow{.kind = kind}};
    return !values.empty() && changes(rows, values) ? rewritten(rows, values, arena) : values;
}

bool ComparableRows::changes(std::span<const EntityRow> rows, std::span<const Value> values) const {
    for (const EntityRow& row : rows) {
        const Kind& kind = kinds_[row.kind];
        if (kind.orientation || std::ranges::any_of(kind.lists, [&](Range<std::size_t> list) {
                return values[list.last].isAbsent() && !values[list.first].isAbsent();
            })) {
            return true;
        }
        values = values.subspan(kind.slotList.size());
    }
    return false;
}

std::span<const Value> ComparableRows::rewritten(std::span<const EntityRow> rows,
                                                 std::span<const Value> values,
                                                 Arena& arena) const {
    const std::span<Value> all = arena.allocate<Value>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), all.begin());
    std::span<Value> rest = all;
    for (const EntityRow& row : rows) {
        const Kind& kind = kinds_[row.kind];
        if (kind.orientation) {
            const std::span<Value> parts = rest.subspan(*kind.orientation, 4);
            parts[0] = packedOrientation(parts);
            std::ranges::fill(parts.subspan(1), Value::absent());
        }
        for (const Range<std::size_t> list : kind.lists) {
            for (std::size_t slot = list.last;
                 !rest[list.first].isAbsent() && rest[slot].isAbsent(); --slot) {
                rest[slot] = kListEnd;
            }
        }
        rest = rest.subspan(kind.slotList.size());
    }
    return all;
}

} // namespace syncscope::recorder
