#pragma once

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// Finds rules that diverge from predicted and server states alone. It takes an error that leans
/// one way while the entity moves back and forth, and makes only a suspect.
void scanStatesAlone(const Facts& facts, Occurrences& found);

} // namespace syncscope::recorder::diagnosis
