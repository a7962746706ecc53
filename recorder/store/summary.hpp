#pragma once

#include "store/compress.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// Sums up one or more records of a side, in order. The result borrows from `arena`.
SliceSummary summarise(std::span<const Record> records, std::int64_t second, const SideInfo& side,
                       Arena& arena);

/// Of a client's marks, the one that arrived soonest for its tick.
const TickMark& promptestOf(std::span<const TickMark> marks, double tickRate);

} // namespace syncscope::recorder
