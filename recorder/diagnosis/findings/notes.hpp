#pragma once

// What a diagnosis says beside its findings: what it took the netcode to be, and what it could not
// check.

#include "diagnosis/facts/state_pairs.hpp"
#include "diagnosis/model/netcode_model.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder::diagnosis {

std::vector<NetcodeTrait> traitsOf(const Match& match, const NetcodeModel& model);

std::vector<std::string> misfitsOf(const Match& match, const NetcodeModel& model,
                                   const std::map<SideId, Misfit>& misfits);

/// How wrong the clients that record only predictions were; nothing if they never were.
std::optional<std::string> differencesText(const Match& match,
                                           const std::map<ClientId, PairTally>& tallies);

std::vector<std::string> limitsOf(const Match& match, const NetcodeModel& model,
                                  const std::vector<const ClientInfo*>& clients);

} // namespace syncscope::recorder::diagnosis
