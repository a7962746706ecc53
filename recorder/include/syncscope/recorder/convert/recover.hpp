#pragma once

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/timeline.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace syncscope::recorder {

struct Recovered {
    std::uint64_t records = 0;
    std::vector<std::string> problems; ///< What could not be read, a line each.
    bool complete = true;              ///< Nothing was lost, and every side has its end.
    std::optional<TickRange> ticks;    ///< From the first to the last that was saved.
};

/// Copies all that is readable into a new recording, in which what is not becomes gaps. Throws an
/// Error if nothing is.
Recovered recover(const std::filesystem::path& damaged, const std::filesystem::path& output,
                  bool overwrite, const Progress& progress = {});

} // namespace syncscope::recorder
