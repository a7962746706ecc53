#pragma once

// New recordings from parts of others. Each appears whole, or not at all.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

struct ClipOptions {
    TimeRange range = kAllTime;
    std::vector<ClientId> clients; ///< Empty means all.
    bool redact = false;           ///< Leaves out players' names and addresses.
    bool overwrite = false;
    Progress progress;
};

/// Writes what each side recorded in a range, after what was in force at its start, with the
/// bookmarks in it. With the default options it merges a match's files into one; what several of
/// them hold is written once. Throws an Error if nothing was recorded in the range.
void clip(const Match& match, const std::filesystem::path& output, const ClipOptions& options = {});

} // namespace syncscope::recorder
