#pragma once

#include "diagnosis/facts/time_claims.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// An occurrence of inputs that claim the wrong amount of time, still without its text. Its size is
/// by how many percent they are off.
inline Occurrence paceOccurrence(const WrongPace& pace, Cause cause) {
    return {.cause = cause,
            .certainty = pace.stated ? Certainty::Firm : Certainty::Clear,
            .ticks = pace.ticks,
            .time = pace.time,
            .size = 100 * (pace.rate - 1),
            .unit = "%",
            .impact = 10,
            .evidence = {pace.evidence},
            .intent = pace.first};
}

} // namespace syncscope::recorder::diagnosis
