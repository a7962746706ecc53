#pragma once

// What intent-late and intent-lost share: an input's fate decides which of the two it is.

#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// Why `input` did not run when `applied` did.
Occurrence missedInput(const Facts& facts, const IntentApplied& applied, IntentSeq input);

} // namespace syncscope::recorder::diagnosis
