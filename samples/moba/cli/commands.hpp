#pragma once

#include "programs/arguments.hpp"

namespace syncscope::moba {

Exit runMatch(const Arguments& args);
Exit runServer(const Arguments& args);

} // namespace syncscope::moba
