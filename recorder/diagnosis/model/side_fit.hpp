#pragma once

// Whether the sides' ticks and clocks can be joined at all. Where they cannot, any comparison of
// the two would find faults that are not there.

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

struct Misfit {
    enum class Kind : std::uint8_t { TicksRestart, TicksLeap, ClockStep, OwnTicks };

    Kind kind = Kind::TicksRestart;
    MatchTime from; ///< Nothing from here on can be joined.
    Sentence text;
};

/// Ticks that go back on one side. It reads only summaries.
std::optional<Misfit> findRestart(const Match& match, const Side& side);

/// Ticks that go on faster than any game's can. The rules go through a window tick by tick, so they
/// would not get to its end. It reads only summaries.
std::optional<Misfit> findTickLeap(const Side& side);

/// A step of a side's clock that reading could not bridge surely. It reads only summaries.
std::optional<Misfit> findUnbridgedStep(const Match& match, const Side& side);

/// A step in a client's clock that reading did not find, seen against the server's ticks up to a
/// moment. It reads only summaries.
std::optional<Misfit> findClockStep(const Match& match, const Side& client, MatchTime until);

/// Ticks of a client that the reader could not surely make the server's.
std::optional<Misfit> findUnsureTicks(const Match& match, const Side& client);

} // namespace syncscope::recorder::diagnosis
