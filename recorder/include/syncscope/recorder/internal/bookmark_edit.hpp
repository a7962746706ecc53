#pragma once

#include <syncscope/recorder/analysis/marks.hpp>

namespace syncscope::recorder {

/// Gives one of bookmarksOf() another note, or with none deletes it. The file's other lines stay.
/// Throws an Error if the note is too long, no file has the bookmark, or it cannot be written.
void editBookmark(const Match& match, const MatchMark& bookmark,
                  std::optional<std::string_view> note);

} // namespace syncscope::recorder
