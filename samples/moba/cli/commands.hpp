#pragma once

#include "programs/arguments.hpp"

namespace syncscope::moba {

/// How long a program plays before it looks at signals, progress and its recording again.
inline constexpr Micros kChoreInterval{100'000};

Exit runMatch(const Arguments& args);
Exit runServer(const Arguments& args);

} // namespace syncscope::moba
