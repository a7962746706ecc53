// unexplained and not-enough-evidence: what no other rule accounts for.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

Rule unexplainedRule() {
    return {.cause = Cause::Unexplained,
            .name = "unexplained",
            .causeClass = CauseClass::Unknown,
            .fix = "Open the inspector here. If the game caused it, record that as an influence."};
}

Rule notEnoughEvidenceRule() {
    return {.cause = Cause::NotEnoughEvidence,
            .name = "not-enough-evidence",
            .causeClass = CauseClass::Unknown,
            .fix = "Add the missing file, or supply the missing record."};
}

} // namespace syncscope::recorder::diagnosis
