#pragma once

// Plain facts about a match and its sides, as commands and reports state them.

#include <syncscope/recorder/analysis/marks.hpp>

#include <array>

namespace syncscope::recorder {

constexpr double secondsOf(MatchTime time) {
    return toSeconds(time.time_since_epoch());
}

/// "server" or "client 3".
std::string sideName(const Side& side);
/// The same, with a client's name in place of its number.
std::string sideName(const Match& match, const Side& side);

/// The client that a user means by its name, its number, or else a player's name that only it has.
std::optional<ClientId> findClient(const Match& match, std::string_view text);
/// The entity that a user means by a name or a number. The match need not have it.
EntityId entityMeant(const Match& match, std::string_view text);

/// The server's build label, or else that of the first side that has one.
std::string buildLabelOf(const Match& match);

/// How long the side was recorded for.
Micros coveredTime(const Side& side);

/// By RecordKind.
std::array<std::uint64_t, kRecordKinds> recordCounts(const Side& side);

/// How well a side's clock is known, such as "within 24.8 ms, drift +31 ppm".
std::string describeClock(const ClockMap& clock);

/// The recorded marks and the bookmarks, by time. One that two sides recorded is listed once.
std::vector<MatchMark> distinctMarks(const Match& match);
/// The same without the bookmarks beside the files.
std::vector<MatchMark> distinctRecordedMarks(const Match& match);
/// The time that a mark is about. People take a few seconds to reach for the key.
TimeRange timeAround(const MatchMark& mark);

/// By the wall clock of the side whose clock is the match's, if that side recorded it.
std::optional<Micros> unixTimeAt(const Match& match, MatchTime time);

/// The server's tick that was running at a moment.
Tick wholeTickAt(const Match& match, MatchTime time);

} // namespace syncscope::recorder
