#include <syncscope/schema/rows.hpp>

#include <cmath>

namespace syncscope {

double distance(Position a, Position b) {
    const Position apart{a.x - b.x, a.y - b.y, a.z - b.z};
    return std::sqrt(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z);
}

std::vector<Slot> slotsOf(const Layout& layout) {
    std::vector<Slot> result;
    for (std::size_t index = 0; index < layout.fields.size(); ++index) {
        const Field& field = layout.fields[index];
        for (int element = 0; element < field.count; ++element) {
            result.push_back(
                {.name = field.count == 1 ? field.name : field.name + "_" + std::to_string(element),
                 .fieldIndex = static_cast<std::uint16_t>(index),
                 .field = field});
        }
    }
    return result;
}

RowReader::RowReader(const Description& description) {
    for (const Layout& layout : description.kinds) {
        Kind& kind = kinds_.emplace_back(Kind{.slotList = slotsOf(layout)});
        for (std::size_t role = 1; role < kRoles; ++role) {
            kind.slotOfRole[role] = layout.findSlot(static_cast<Role>(role));
        }
    }
}

bool RowReader::fits(std::span<const EntityRow> rows, std::span<const Value> values) const {
    std::size_t needed = 0;
    for (const EntityRow& row : rows) {
        if (row.kind >= kinds_.size()) {
            return false;
        }
        needed += width(row.kind);
    }
    return needed == values.size();
}

std::optional<double> RowReader::number(std::uint16_t kind, std::span<const Value> values,
                                        Role role) const {
    const auto slot = kinds_[kind].slotOfRole[static_cast<std::size_t>(role)];
    if (!slot || values[*slot].isAbsent()) {
        return std::nullopt;
    }
    return kinds_[kind].slotList[*slot].field.number(values[*slot]);
}

std::optional<Position> RowReader::position(std::uint16_t kind,
                                            std::span<const Value> values) const {
    const Kind& layout = kinds_[kind];
    const auto& x = layout.slotOfRole[static_cast<std::size_t>(Role::PositionX)];
    const auto& y = layout.slotOfRole[static_cast<std::size_t>(Role::PositionY)];
    const auto& z = layout.slotOfRole[static_cast<std::size_t>(Role::PositionZ)];
    if (!x || !y || values[*x].isAbsent() || values[*y].isAbsent() ||
        (z && values[*z].isAbsent())) {
        return std::nullopt;
    }
    const auto numberIn = [&](std::size_t slot) {
        const Field& field = layout.slotList[slot].field;
        return field.isReal() ? values[slot].asReal() : field.number(values[slot]);
    };
    return Position{numberIn(*x), numberIn(*y), z ? numberIn(*z) : 0};
}

} // namespace syncscope
