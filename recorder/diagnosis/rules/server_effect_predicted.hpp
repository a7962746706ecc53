#pragma once

// server-effect, where the client foresaw an effect or a change of parent, but not as it came.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// Such as: the effect "lift".
Sentence effectName(const Influence& effect);

/// The effects that the client predicted in a step, and the server did not apply in the same way.
void suspectPredictedEffects(const ErrorTrace& trace, std::size_t step,
                             std::vector<Suspect>& suspects);

/// What the client had predicted in place of an effect of the server's; empty if nothing.
Sentence predictedInstead(const ErrorTrace& trace, const Influence& applied);

/// The entity got on or off a parent while the error arose. No move can be measured across that.
std::optional<Occurrence> asChangeOfParent(const ErrorTrace& trace);

} // namespace syncscope::recorder::diagnosis
