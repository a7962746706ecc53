#pragma once

#include "replay/step.hpp"

#include <syncscope/recorder/text/line_reader.hpp>

namespace syncscope::recorder::replay {

/// The member that marks a repro file, and its value.
inline constexpr std::string_view kReproMark = "syncscope_repro";
inline constexpr std::int64_t kReproVersion = 1;

struct Repro {
    StepGame game;
    std::vector<Step> steps;
    std::vector<std::string> unknown;
    std::string findingField; ///< Empty if the finding has none.
};

/// Whether a file that is no recording has the mark of a repro.
bool isReproFile(const std::filesystem::path& file);

/// Throws an Error that names the file and the member that is wrong.
Repro readRepro(LineReader& lines);

} // namespace syncscope::recorder::replay
