#pragma once

// A fault that no rule knows still shows by contrast: all clients run the same game.

#include "diagnosis/reading/sentence.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <map>

namespace syncscope::recorder::diagnosis {

/// The client that has far more mispredictions without a cause than any other.
struct OddClient {
    ClientId client;
    Sentence text; ///< What stands out.
};

/// `causeless` counts them for each client that has any. Only the clients that were asked for
/// count.
std::optional<OddClient> oddClientOf(const Match& match, const DiagnosisOptions& options,
                                     const std::map<ClientId, std::size_t>& causeless);

} // namespace syncscope::recorder::diagnosis
