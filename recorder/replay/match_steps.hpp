#pragma once

// Cuts a match into steps.

#include "replay/step.hpp"

#include <syncscope/recorder/analysis/progress.hpp>

namespace syncscope::recorder::replay {

struct StepScope {
    std::vector<ClientId> clients; ///< Empty means all.
    std::optional<TickRange> ticks;
    std::size_t neighbours = 4; ///< How many of the nearest entities a step has.
    Progress progress{};
};

StepGame gameOf(const Match& match);

/// Calls `take` with a few seconds' steps at a time, on another thread while it makes the next.
/// Those of one side and entity are in order. Returns what the records could not tell, a sentence
/// each.
std::vector<std::string> forEachStepBatch(const Match& match, const StepScope& scope,
                                          const std::function<void(std::span<const Step>)>& take);

} // namespace syncscope::recorder::replay
