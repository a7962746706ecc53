#pragma once

// The one time axis on which all sides of a match are shown.

#include <syncscope/schema/ids.hpp>

#include <optional>

namespace syncscope::recorder {

/// Time since the server's first record, on the server's clock. Without a server's side, the
/// client's side that heard of the earliest tick stands in for it.
struct MatchClock {};
using MatchTime = std::chrono::time_point<MatchClock, Micros>;

/// Both ends are included.
template <class T>
struct Range {
    T first;
    T last;

    [[nodiscard]] constexpr bool contains(T point) const { return first <= point && point <= last; }
    [[nodiscard]] constexpr bool overlaps(Range other) const {
        return first <= other.last && other.first <= last;
    }

    friend constexpr bool operator==(Range, Range) = default;
};

using TimeRange = Range<MatchTime>;
using TickRange = Range<Tick>;

/// Wider than any recording, lead-ins included.
inline constexpr TimeRange kAllTime{MatchTime(Micros(-(std::int64_t{1} << 62))),
                                    MatchTime(Micros(std::int64_t{1} << 62))};

/// What an estimate of a side's clock rests on.
enum class ClockBasis : std::uint8_t {
    Reference, ///< This side's clock is the match's.
    BothWays,  ///< Messages in both directions, taking their least delays as equal.
    OneWay,    ///< Messages in one direction, taking their least delay as zero.
    WallClock, ///< Nothing shared: only the two machines' wall clocks, or else their starts.
};

/// Converts between one side's clock and the match's. Stored times are never rewritten.
struct ClockMap {
    ClockBasis basis = ClockBasis::Reference;
    Time sideAnchor; ///< These two are the same moment.
    MatchTime matchAnchor;
    double driftPpm = 0; ///< How much faster the side's clock runs than the match's.
    /// How far a converted time may be off; never less than `leastDelay`. Absent when unknown.
    std::optional<Micros> uncertainty;
    /// Half the least round trip. Absent when unknown.
    std::optional<Micros> leastDelay{};

    [[nodiscard]] MatchTime toMatch(Time time) const;
    [[nodiscard]] Time toSide(MatchTime time) const;
};

/// A place where a side's clock did not run evenly.
struct ClockStep {
    enum class Kind : std::uint8_t {
        Step,  ///< The clock was set, or stood still while its machine slept.
        Stray, ///< Single records carry a time from some other clock.
    };

    Kind kind = Kind::Step;
    std::uint64_t order = 0; ///< Of the first record that it concerns.
    MatchTime time;
    Micros size{}; ///< How far the clock jumped; negative if back.
    /// How far the size may be off. Absent if no other side measures it.
    std::optional<Micros> uncertainty;
};

/// What the ticks of a side's records rest on, once they are read.
enum class TickBasis : std::uint8_t {
    Recorded, ///< They are the server's, as the side gave them.
    Packets,  ///< The packet that carried each snapshot.
    Values,   ///< The server's tick that had the same state.
    Times,    ///< Only the clocks.
};

struct TickPlacement {
    TickBasis basis = TickBasis::Recorded;
    double confirmed = 1;        ///< The share of its snapshots whose tick is certain.
    double uncertaintyTicks = 0; ///< How far the others may be off.
    /// Set if its own ticks were all just this much greater than the server's.
    std::optional<std::int64_t> constantOffset;
};

} // namespace syncscope::recorder
