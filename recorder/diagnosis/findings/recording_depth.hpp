#pragma once

// What a match's kinds of record let the diagnosis find, and which further kind would add most.

#include <syncscope/recorder/analysis/cause.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder::diagnosis {

/// A kind of record that some rules need and no side supplies.
struct UnmetNeed {
    SideRole side = SideRole::Server;
    RecordKind kind = RecordKind::Connection;
    std::vector<Cause> causes; ///< First those that lack nothing else.
    std::size_t completes = 0; ///< How many those are.
    bool sideIsMissing = false;
    bool undeclared = false; ///< It is recorded, but not listed in `supplies`.
};

struct RecordingDepth {
    std::vector<Cause> finds;
    std::vector<Cause> suspects; ///< Bugs that it can suspect, and seldom prove.
    std::vector<Cause> misses;
    std::vector<UnmetNeed> unmet; ///< The most useful first.
};

/// Of the server and these clients' sides.
RecordingDepth depthOf(const Match& match, std::span<const SideId> clientSides);

/// Such as "server's influence records".
std::string recordsText(const UnmetNeed& need);

} // namespace syncscope::recorder::diagnosis
