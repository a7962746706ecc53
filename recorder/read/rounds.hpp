#pragma once

// The steps that divide a match into rounds. MatchParts' constructor takes them.

#include "read/match_parts.hpp"

namespace syncscope::recorder {

/// The servers' sides, oldest first. Throws an Error if two overlap.
std::vector<SideId> serversInTurn(const MatchParts& match);

/// Puts every server after the first on the timeline.
void placeLaterServers(MatchParts& match);

/// Corrects a later server's clock by a client that played on it and on the one before.
void placeByClients(MatchParts& match, SideId before, SideId server);

/// What estimateClock() gives, for a match in which ticks and packet numbers may repeat.
ClockMap estimateClockOverRounds(const MatchParts& match, SideId side, SideId reference);

/// Fills in the match's rounds, and cuts every side where it enters each. All sides must be on the
/// timeline.
void findRounds(MatchParts& match, SideId reference);

/// The slices before some of a side's that hold the connections and control in force, ascending.
std::vector<std::size_t> leadInOf(const MatchParts& match, SliceSpan span);

} // namespace syncscope::recorder
