#pragma once

// Each round is judged by itself. This makes one diagnosis of them all.

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder::diagnosis {

/// Makes one finding of each client and cause, keeps those of some classes (none means all), and
/// ranks them. The netcode is as the earliest round shows it, with what later ones add.
Diagnosis joinRounds(std::vector<Diagnosis> rounds, const std::vector<CauseClass>& classes);

} // namespace syncscope::recorder::diagnosis
