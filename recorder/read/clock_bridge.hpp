#pragma once

#include "read/record_adapter.hpp"

#include <map>

namespace syncscope::recorder {

/// Gives a side's records the times that an even clock would have: the one that it began with.
class ClockBridge final : public RecordAdapter {
public:
    struct Step {
        Micros size{};
        Time before; ///< The stored times of the records on either side of it.
        Time after;
        std::optional<Micros> uncertainty{};
    };

    struct Stray {
        Time stored;
        Time meant; ///< On the stored clock of its neighbours.
    };

    /// Each is known by the order of the first record that it concerns.
    std::map<std::uint64_t, Step> steps;
    std::map<std::uint64_t, Stray> strays;
    /// A clip dates its bookmarks by the clock that it begins with. This gives each one's order the
    /// order of that beginning.
    std::map<std::uint64_t, std::uint64_t> bookmarks;

    [[nodiscard]] bool empty() const { return steps.empty() && strays.empty(); }
    /// The sum of the steps up to a record.
    [[nodiscard]] Micros shiftAt(std::uint64_t order) const;
    [[nodiscard]] Time evenTime(std::uint64_t order, Time stored) const;
    /// Whether all of a slice's times move by the same amount.
    [[nodiscard]] bool movesWhole(const SliceSummary& slice) const;

    void adapt(Record& record, Arena& arena) const override;
    /// Right only if movesWhole(). Other slices must be summarised anew.
    void adapt(SliceSummary& summary, Arena& arena) const override;
    [[nodiscard]] std::uint64_t signature(const SliceSummary& slice) const override;

private:
    [[nodiscard]] Time evenEarlierTime(std::uint64_t order, Time stored, Time recordTime) const;
    void adaptGap(Gap& gap) const;
};

} // namespace syncscope::recorder
