#pragma once

#include "programs/arguments.hpp"

namespace syncscope::moba {

/// How a match of bots stands, for standard output.
std::string scoreboard(GameLoop& loop, const Arguments& args);

} // namespace syncscope::moba
