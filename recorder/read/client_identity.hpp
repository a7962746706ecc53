#pragma once

#include "read/match_parts.hpp"

namespace syncscope::recorder {

/// Gives each client's side that began without an id the one that it learnt, in its records too.
/// A side that never learnt one becomes a client of its own, named "unidentified".
void identifyClients(MatchParts& match);

} // namespace syncscope::recorder
