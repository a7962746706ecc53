#pragma once

// Checks that recordings are sound, and that the game's taps tell the truth.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

enum class Severity : std::uint8_t {
    Damage,  ///< A part of a file cannot be read.
    Mistake, ///< The game records wrongly, so findings and figures will be false.
    Warning, ///< It may be meant.
};

struct Flaw {
    Severity severity = Severity::Warning;
    std::string check; ///< A fixed word for programs, such as "tick-offset".
    std::string where; ///< A file, or a side.
    std::string message;
};

/// Reads every record of every file. Throws an Error for a file that is no recording at all.
std::vector<Flaw> verifyFiles(std::span<const std::filesystem::path> files,
                              const Progress& progress = {});

/// Holds the sides against their declarations and against each other, on samples from all
/// through the match.
std::vector<Flaw> verifyIntegration(const Match& match);

} // namespace syncscope::recorder
