#pragma once

#include <syncscope/recorder/timeline.hpp>
#include <syncscope/schema/records.hpp>

#include <span>

namespace syncscope::recorder {

/// A message that both a client and the server timed, one as it left and one as it arrived.
struct ClockSample {
    Direction direction = Direction::Down;
    Time onClient;
    MatchTime onServer;
};

/// The client's clock, from one or more samples.
///
/// No message arrives before it leaves, so each bounds the offset between the clocks: from above
/// on the way down, from below on the way up. The fit is the line that keeps farthest from both
/// bounds. It is exact when the least delays each way are equal, and otherwise off by half their
/// difference. Under jitter its drift is uncertain too, so the uncertainty that it states is the
/// distance to the farthest line that keeps within the bounds.
ClockMap fitClock(std::span<const ClockSample> samples);

} // namespace syncscope::recorder
