#pragma once

// Turns what rules have to say into text.

#include "diagnosis/reading/sentence.hpp"

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder::diagnosis {

std::string textOf(const Match& match, const Sentence& sentence);

std::string spanText(Micros span);
std::string lengthText(const Description& game, double distance);

/// A field's name, with the two axes of the ground as one: a bug that shows in `vx` in one match
/// shows in `vy` in the next. Such as "vx,vy".
std::string familyOf(const Match& match, FieldRef field);

} // namespace syncscope::recorder::diagnosis
