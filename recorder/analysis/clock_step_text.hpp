#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Such as "the clock steps back by 30.000 s at 60.0 s (bridged to within 1.0 ms)".
std::string describeClockStep(const ClockStep& step);

/// A sentence for each of a match's first few steps and stray times, and one for the rest.
std::vector<std::string> clockStepNotes(const Match& match);

} // namespace syncscope::recorder
