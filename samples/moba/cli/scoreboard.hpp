#pragma once

#include "programs/arguments.hpp"

namespace syncscope::moba {

/// How a match of bots stands, for standard output.
std::string scoreboard(Stage& stage, const Arguments& args);

} // namespace syncscope::moba
