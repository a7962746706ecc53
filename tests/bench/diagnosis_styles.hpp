#pragma once

// The part of the diagnosis' benchmark that plays the game of five styles.

#include "bench.hpp"

#include <cstdint>

namespace syncscope::bench {

/// Prints a row of the table of targets.
void printMeasure(std::string_view measure, const std::string& figure, std::string_view target,
                  bool met);

/// Scores the diagnosis, or with `--keep` only writes the recordings and their truth. Sound
/// matches are dealt over `links`. Returns false if one of them raised a bug or a cheat.
bool measureStyles(const Arguments& arguments, std::uint64_t seed,
                   const std::vector<std::string>& links);

} // namespace syncscope::bench
