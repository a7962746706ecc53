#pragma once

#include <syncscope/recorder/internal/rotation.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Stands in the slots after a list's last element. Unlike an absent value, it differs from any
/// element.
inline constexpr Value kListEnd{Value::absent().bits + 1};

constexpr bool isMissing(Value value) {
    return value.isAbsent() || value == kListEnd;
}

/// `to` less `from`, of values in comparable rows. Between orientations it is their angle in
/// degrees. NaN if either is missing.
double differenceOf(const Field& field, Value from, Value to);

/// Rewrites rows so that they can be compared slot by slot. An orientation is packed into its first
/// slot, which then passes for an angle in degrees, and leaves the other three absent. A list that
/// has any element is filled up with kListEnd. Other rows stay as they are, and are not copied.
class ComparableRows {
public:
    explicit ComparableRows(const RowReader& rows);

    [[nodiscard]] const std::vector<Slot>& slotsOf(std::uint16_t kind) const {
        return kinds_[kind].slotList;
    }
    /// Whether the game has any orientation or list.
    [[nodiscard]] bool mayRewrite() const { return mayRewrite_; }

    /// What is rewritten borrows from `arena`.
    [[nodiscard]] std::span<const Value> row(std::uint16_t kind, std::span<const Value> values,
                                             Arena& arena) const;

    /// A block of batches: the same block, if none of its rows changes.
    template <class Batch>
    [[nodiscard]] std::shared_ptr<const Block<Batch>>
    block(const std::shared_ptr<const Block<Batch>>& source) const {
        const auto changed = [&](const Batch& each) { return changes(each.rows, each.values); };
        if (!mayRewrite_ || !source || std::ranges::none_of(source->records, changed)) {
            return source;
        }
        auto copy = std::make_shared<Rewritten<Batch>>();
        copy->source = source;
        copy->records = source->records;
        for (Batch& each : copy->records) {
            each.values = rewritten(each.rows, each.values, copy->arena);
        }
        return copy;
    }

    /// The same for one batch.
    template <class Batch>
    [[nodiscard]] Held<Batch> batch(const Held<Batch>& source) const {
        if (!mayRewrite_ || !source || !changes(source->rows, source->values)) {
            return source;
        }
        auto copy = std::make_shared<Rewritten<Batch>>();
        copy->source = source;
        Batch& only = copy->records.emplace_back(*source);
        only.values = rewritten(only.rows, only.values, copy->arena);
        return {copy, &only};
    }

private:
    template <class Batch>
    struct Rewritten : Block<Batch> {
        std::shared_ptr<const void> source;
    };

    struct Kind {
        std::vector<Slot> slotList;
        std::optional<std::size_t> orientation;
        std::vector<Range<std::size_t>> lists; ///< The slots of each.
    };

    [[nodiscard]] bool changes(std::span<const EntityRow> rows,
                               std::span<const Value> values) const;
    [[nodiscard]] std::span<const Value>
    rewritten(std::span<const EntityRow> rows, std::span<const Value> values, Arena& arena) const;

    std::vector<Kind> kinds_;
    bool mayRewrite_ = false;
};

} // namespace syncscope::recorder
