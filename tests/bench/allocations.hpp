#pragma once

#include <cstdint>

namespace syncscope::bench {

/// How often the calling thread has used `new`.
std::uint64_t allocationsOnThisThread();

} // namespace syncscope::bench
