#pragma once

// Whether a group's counts in the newest build differ from those before by more than chance.

#include <syncscope/recorder/internal/triage.hpp>

namespace syncscope::recorder::triage {

/// One group in one build, or in several taken together.
struct Incidence {
    std::string build;
    std::int64_t hit = 0;     ///< Matches that have it.
    std::int64_t matches = 0; ///< Those that could have shown it.
    double playerHours = 0;   ///< In those.
    bool suspected = false;   ///< It is not counted there, but a suspect looks like it.
};

/// The chance that `part` has at least its share of the hits if both are alike. It is the larger of
/// two one-sided exact tests, by matches and by player-hours, so that neither longer matches nor
/// more of them pass for a change.
double chanceOfExcess(const Incidence& part, const Incidence& other);

struct JudgedTrend {
    GroupTrend trend = GroupTrend::Steady;
    std::string text;
};

/// Takes all builds, oldest first. One at least has a hit.
JudgedTrend judgeTrend(std::span<const Incidence> builds);

} // namespace syncscope::recorder::triage
