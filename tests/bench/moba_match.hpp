#pragma once

// What the benchmarks that play the sample game share.

#include "bench/bench.hpp"

#include <syncscope/moba/match.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::bench {

inline constexpr const char* kMatchUsage = "[--seconds N] [--seed S] [--link LINK] [--players N]";

/// The reference match, but for the options in kMatchUsage.
moba::MatchOptions matchOptionsOf(const Arguments& arguments, double usualSeconds);

/// Plays a match in virtual time with every side recorded, into a new file of the scratch folder.
std::filesystem::path recordMatch(const moba::MatchOptions& options);

} // namespace syncscope::bench
