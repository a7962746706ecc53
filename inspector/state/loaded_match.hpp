#pragma once

#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/connected_time.hpp>
#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/analysis/overview.hpp>

namespace syncscope::inspector {

/// A match with the little that every view needs of the whole of it. Any thread may make one.
struct LoadedMatch {
    explicit LoadedMatch(Match opened);

    /// Damage is skipped, and told by warnings(). Throws an Error if nothing can be read.
    static LoadedMatch open(std::span<const std::filesystem::path> inputs);

    /// Reads the marks and bookmarks anew.
    void readMarks();

    /// Whether a writer may still add to one of its files.
    [[nodiscard]] bool mayGrow() const;

    /// What is missing from the recording, a sentence each. A `live` match lacks no end.
    [[nodiscard]] std::vector<QString> warnings(bool live) const;

    Match match;
    std::vector<recorder::ClientOverview> overview;
    std::shared_ptr<const recorder::ConnectedTimes> connected;
    std::vector<recorder::MatchMark> marks; ///< Bookmarks too, by time.
    QString bookmarkProblem;
};

} // namespace syncscope::inspector
