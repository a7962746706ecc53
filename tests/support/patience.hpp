#pragma once

namespace syncscope::test {

/// How long a test waits for something that must happen. It only ends a hang: what takes a second
/// on an idle machine must not reach it on the busiest.
inline constexpr int kPatienceMs = 15 * 60'000;

} // namespace syncscope::test
