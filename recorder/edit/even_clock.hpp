#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// The times that a match gives to a side's stored records, which differ from theirs after a step
/// of its clock. It borrows from the side.
class EvenClock {
public:
    explicit EvenClock(const Side& side) : side_(side) {}

    /// A stray time gives way to one within its second.
    [[nodiscard]] Time timeOf(std::uint64_t order, Time stored) const;
    [[nodiscard]] Range<Time> spanOf(const SliceSummary& stored) const;

    /// How far the stored times are ahead at a record, or at the first record from a moment on.
    [[nodiscard]] Micros shiftAt(std::uint64_t order) const;
    [[nodiscard]] Micros shiftFrom(Time even) const;

private:
    [[nodiscard]] std::span<const SliceSummary> slicesWith(Range<std::uint64_t> orders) const;

    const Side& side_;
};

} // namespace syncscope::recorder
