#pragma once

// Choosing a round, and what the analysis leaves out of one.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Whether a match, or the one that it is a round of, has more than one.
bool hasSeveralRounds(const Match& match);

/// "round 2", or "round 2 (q3dm7)".
std::string roundText(const Round& round);

/// The number of the round that a user means: by its number or name, or else as the only one that
/// has any of some ticks. Nothing if neither is given, or if no round has ticks. Throws a
/// UsageError that lists the rounds unless exactly one fits.
std::optional<std::size_t> chooseRound(const Match& match, const std::optional<std::string>& asked,
                                       std::optional<TickRange> ticks);

/// The part of a round that is clear of the changes before and after it, for a client or for the
/// server (kNoClient). Around a change, the sides' records are of different rounds.
TimeRange steadyTimeOf(const Match& round, ClientId client);

/// A round's ticks during a time; nothing if the time lies in other rounds.
std::optional<TickRange> ticksDuring(const Match& round, TimeRange time);

} // namespace syncscope::recorder
