#pragma once

// Decides which episodes stand by themselves, and which follow from another.

#include "diagnosis/findings/episode_log.hpp"

namespace syncscope::recorder::diagnosis {

/// What becomes of one episode.
struct RootedEpisode {
    const Episode* episode = nullptr;
    Cause cause = Cause::Unexplained;
    Standing standing = Standing::None;
    const RootedEpisode* root = nullptr; ///< The one that it follows from.
    Sentence note;

    [[nodiscard]] const RootedEpisode& top() const { return root != nullptr ? root->top() : *this; }
    [[nodiscard]] const std::string& family() const { return episode->strands.front().family; }
};

using ClientCause = std::pair<ClientId, Cause>;

/// One for each of the log's episodes, in its order. They point into the log and at one another, so
/// the result may be moved, but not copied.
std::deque<RootedEpisode> findRootCauses(const Match& match, const EpisodeLog& log);

} // namespace syncscope::recorder::diagnosis
