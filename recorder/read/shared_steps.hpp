#pragma once

// Clock steps that show between a client and the server. A step moves the delays of the two
// directions by the same amount in opposite ways, which no hang, outage or queue does.

#include "read/shared_messages.hpp"

namespace syncscope::recorder {

/// A smaller change of a clock's lead is left to the estimate of the clock.
inline constexpr Micros kLeastSharedStep = std::chrono::milliseconds(75);
/// With messages in one direction only, a smaller change may be a change of route.
inline constexpr Micros kLeastOneWayStep = std::chrono::seconds(1);

/// Measures the steps that the two sides found alone, and then looks for others.
void findSharedSteps(const SharedMessages& shared);

/// Corrects the size of one side's step, if the messages around it allow.
void measureSharedStep(const SharedMessages& shared, const SideClockView& side,
                       std::uint64_t order);

/// Bridges the step between two places that are close together. Returns whether there is one.
bool bridgeSharedStep(const SharedMessages& shared, std::size_t before, std::size_t after);

} // namespace syncscope::recorder
