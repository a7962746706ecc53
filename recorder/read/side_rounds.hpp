#pragma once

// Where rounds begin in one side, as far as its own records show.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

struct MatchParts;

/// How long after a round's end its records may still arrive.
inline constexpr Micros kRoundInFlight = std::chrono::seconds(5);

/// A stretch of one side from the start of a round. The first has order 0.
struct SideRound {
    std::uint64_t order = 0;
    std::string name{};
    bool declared = false; ///< By a RoundStart record.
    bool restarts = false; ///< Its ticks begin below the last one's.
};

/// Some of a side's slices: from `first` to before `end`.
struct SliceSpan {
    SideId side;
    std::size_t first = 0;
    std::size_t end = 0;
};

/// A record that tells which tick the server has reached.
struct TickSighting {
    std::uint64_t order = 0;
    Time time;
    Tick tick;
};

/// Ticks that go back and go on from there.
struct TickRestart {
    TickSighting last;  ///< The greatest tick before it.
    TickSighting first; ///< The first one after it.

    /// The tick halfway between where the old count and the new would be at a moment.
    [[nodiscard]] Tick divide(Time time, double tickRate) const;
};

/// In order. It reads the records of these slices.
std::vector<TickSighting> tickSightings(const MatchParts& match, SliceSpan span);

/// A stale snapshot and a rollback are none. It reads records only where summaries show a need.
std::vector<TickRestart> findTickRestarts(const MatchParts& match, SideId side);

/// Cuts a side's slices where its rounds begin, and returns those: one at least.
std::vector<SideRound> cutAtRounds(MatchParts& match, SideId side);

/// The first of a side's slices that begins at this order or later.
std::size_t sliceFrom(const Side& side, std::uint64_t order);

/// A slice with only the records that stay in force into another round.
SliceSummary onlyInForce(const SliceSummary& slice, Arena& arena);

} // namespace syncscope::recorder
