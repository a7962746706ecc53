#pragma once

// A tick far ahead of those on both sides of it is a mistake, such as a number that stands for
// "none". If it counted, every later tick would pass for an old one.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

struct MatchParts;

/// A record that says which tick the server has reached, and has a stray one.
struct StrayRecord {
    std::uint64_t order = 0;
    Time time;
    RecordKind kind = RecordKind::Snapshot;
};

/// Takes such ticks out of a side's summaries, and lists their records in its index. It reads
/// records only where summaries show a need.
void setStrayTicksAside(MatchParts& match, SideId side);

/// Narrows a summary to the ticks in a range.
void keepTicks(SliceSummary& slice, TickRange kept, Arena& arena);

} // namespace syncscope::recorder
