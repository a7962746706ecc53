#pragma once

// Which cause, and which sighting of it, a finding is told by.

#include "analysis/causes/ledger.hpp"

namespace syncscope::recorder::causes {

inline constexpr std::size_t kLikelyToBeFirm = 5;

/// A bug or a cheat.
bool isFault(Cause cause);

struct Consequences {
    Cause root;
    std::vector<Cause> followers;
};

/// The deepest roots come first, and none follows from one below it.
const std::vector<Consequences>& consequenceTable();

/// A fault is told by its first sighting that is more than a hint, and anything else by its worst.
bool tellsBetter(const Occurrence& candidate, const Occurrence& told);

/// Rounded up.
std::int64_t ticksOfSpan(const Match& match, Micros span);

} // namespace syncscope::recorder::causes
