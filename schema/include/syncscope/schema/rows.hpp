#pragma once

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records.hpp>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace syncscope {

/// A position; z is 0 in a flat game.
struct Position {
    double x = 0;
    double y = 0;
    double z = 0;

    friend bool operator==(const Position&, const Position&) = default;
};

double distance(Position a, Position b);

/// One slot of a layout.
struct Slot {
    std::string name; ///< The field's name; `name_0`, `name_1` and so on in an array.
    std::uint16_t fieldIndex = 0;
    Field field;
};

std::vector<Slot> slotsOf(const Layout& layout);

/// An entity of a batch with its values, both borrowed from the batch.
struct EntityView {
    const EntityRow* row = nullptr;
    std::span<const Value> values;
};

/// Finds one's way in the batches of one game: state records and frames.
class RowReader {
public:
    explicit RowReader(const Description& description);

    [[nodiscard]] std::size_t kindCount() const { return kinds_.size(); }
    [[nodiscard]] std::size_t width(std::uint16_t kind) const {
        return kinds_[kind].slotList.size();
    }
    [[nodiscard]] const std::vector<Slot>& slotsOfKind(std::uint16_t kind) const {
        return kinds_[kind].slotList;
    }

    /// Whether every row names a kind, and the values are as many as the rows need. The other
    /// functions take only batches that fit.
    [[nodiscard]] bool fits(std::span<const EntityRow> rows, std::span<const Value> values) const;

    /// Calls `visit(EntityView)` for each row of a batch.
    template <class Batch, class Visit>
    void forEach(const Batch& batch, Visit visit) const {
        std::size_t offset = 0;
        for (const EntityRow& row : batch.rows) {
            visit(EntityView{&row, batch.values.subspan(offset, width(row.kind))});
            offset += width(row.kind);
        }
    }

    /// An entity's row; where an id ends one life and starts another in a batch, the later row.
    template <class Batch>
    [[nodiscard]] std::optional<EntityView> find(const Batch& batch, EntityId id) const {
        std::optional<EntityView> found;
        forEach(batch, [&](EntityView entity) {
            if (entity.row->id == id) {
                found = entity;
            }
        });
        return found;
    }

    /// The value of the field that has a role, if the kind has one.
    [[nodiscard]] std::optional<double> number(std::uint16_t kind, std::span<const Value> values,
                                               Role role) const;

    /// Nothing for a kind without position roles.
    [[nodiscard]] std::optional<Position> position(std::uint16_t kind,
                                                   std::span<const Value> values) const;
    [[nodiscard]] std::optional<Position> position(EntityView entity) const {
        return position(entity.row->kind, entity.values);
    }

private:
    static constexpr std::size_t kRoles = static_cast<std::size_t>(Role::Parent) + 1;

    struct Kind {
        std::vector<Slot> slotList;
        std::array<std::optional<std::size_t>, kRoles> slotOfRole;
    };

    std::vector<Kind> kinds_;
};

} // namespace syncscope
