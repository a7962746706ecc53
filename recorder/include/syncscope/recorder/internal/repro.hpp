#pragma once

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder {

struct ReproText {
    std::string json; ///< As docs/replay.md describes it.
    std::size_t serverSteps = 0;
    std::size_t clientSteps = 0;
    std::vector<std::string> unknown; ///< What the records could not tell, a sentence each.
    std::string obstacle;             ///< Why none of the steps can be run; empty if one can.
};

/// The steps that reproduce one of a match's findings. Throws an Error at damage.
ReproText reproOf(const Match& match, const Finding& finding);

} // namespace syncscope::recorder
