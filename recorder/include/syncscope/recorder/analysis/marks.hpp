#pragma once

// Recorded marks, and bookmarks. A recording never changes, so bookmarks are lines of a text file
// beside it, `NAME.syncdb.bookmarks`: the side's uid, its time in microseconds, the client and the
// note, separated by tabs.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

struct MatchMark {
    SideId side;
    Time sideTime; ///< On that side's clock.
    MatchTime time;
    ClientId client = kNoClient;
    MarkSource source = MarkSource::Player;
    std::string text;
};

inline constexpr std::size_t kMaxBookmarkBytes = 1000; ///< Of a note.

/// The marks that the match's sides recorded, by time. Only the slices that hold one are read.
std::vector<MatchMark> recordedMarks(const Match& match);

/// The bookmarks beside the match's files, by time. Those of another match are passed over, as
/// are those that a clip already carries. Throws an Error that names a malformed line.
std::vector<MatchMark> bookmarksOf(const Match& match);

/// Whose file and clock a bookmark goes by. A client's clock is fitted anew to each clip, so only
/// the server's keeps a bookmark on its tick.
enum class BookmarkSide : std::uint8_t { Client, Server };

/// Adds one beside the preferred side's file if that covers the moment, and else beside the
/// other's. Throws an Error if the note is too long, or the file cannot be written.
void addBookmark(const Match& match, MatchTime time, ClientId client, std::string_view note,
                 BookmarkSide preferred = BookmarkSide::Client);

} // namespace syncscope::recorder
