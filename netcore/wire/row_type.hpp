#pragma once

#include "wire/bits.hpp"

#include <syncscope/netcore/snapshot/quantiser.hpp>
#include <syncscope/schema/rows.hpp>

namespace syncscope::netcore {

using Row = std::span<Value>;
using ConstRow = std::span<const Value>;

/// What netcore does with the rows of one layout, outside snapshots.
class RowType {
public:
    explicit RowType(const Layout& layout);

    [[nodiscard]] std::size_t width() const { return slots_.size(); }
    [[nodiscard]] const Field& field(std::size_t slot) const { return slots_[slot].field; }
    [[nodiscard]] std::uint16_t fieldIndex(std::size_t slot) const {
        return slots_[slot].fieldIndex;
    }
    /// The reals and angles that change smoothly from tick to tick.
    [[nodiscard]] std::span<const std::uint16_t> smoothSlots() const { return smooth_; }
    /// X, Y and perhaps Z; none for a kind without a position.
    [[nodiscard]] std::span<const std::uint16_t> positionSlots() const { return position_; }
    /// A row of zeros and empty references.
    [[nodiscard]] ConstRow blank() const { return blank_; }

    /// Makes a row what a client would get: on its steps, in range, and without server-only fields.
    void snap(Row row) const;

    [[nodiscard]] double distance(ConstRow a, ConstRow b) const;

    /// `value` moved by `amount`; an angle stays within its turn.
    [[nodiscard]] Value moved(std::size_t slot, Value value, double amount) const;

    /// Moves the smooth slots of `row` a `share` of the way to `to`.
    void blend(Row row, ConstRow to, double share) const;

    /// A snapped row as its differences from `base`. Whatever is read is within range.
    void serialise(BitWriter& stream, ConstRow row, ConstRow base) const;
    void serialise(BitReader& stream, Row row, ConstRow base) const;
    [[nodiscard]] std::size_t maxBits() const;

private:
    [[nodiscard]] bool isVarying(std::size_t slot) const;

    std::vector<Slot> slots_;
    std::vector<Quantiser> quantisers_;
    std::vector<std::uint16_t> smooth_;
    std::vector<std::uint16_t> position_;
    std::vector<Value> blank_;
};

/// Rows by tick, in a ring: each takes the place of the one `capacity` ticks before.
template <class Header>
class TickRing {
public:
    TickRing(std::size_t capacity, std::size_t width)
        : width_(width), entries_(capacity), values_(capacity * width) {}

    /// Starts a fresh entry.
    Header& add(Tick tick) {
        entries_[place(tick)] = {tick, Header{}};
        return entries_[place(tick)].header;
    }

    [[nodiscard]] Header* find(Tick tick) {
        Entry& entry = entries_[place(tick)];
        return entry.tick == tick ? &entry.header : nullptr;
    }
    [[nodiscard]] const Header* find(Tick tick) const {
        const Entry& entry = entries_[place(tick)];
        return entry.tick == tick ? &entry.header : nullptr;
    }

    [[nodiscard]] Row row(Tick tick) { return Row(values_).subspan(place(tick) * width_, width_); }
    [[nodiscard]] ConstRow row(Tick tick) const {
        return ConstRow(values_).subspan(place(tick) * width_, width_);
    }

private:
    struct Entry {
        std::optional<Tick> tick;
        Header header;
    };

    [[nodiscard]] std::size_t place(Tick tick) const {
        return static_cast<std::size_t>(tick.value) % entries_.size();
    }

    std::size_t width_;
    std::vector<Entry> entries_;
    std::vector<Value> values_;
};

} // namespace syncscope::netcore
