#pragma once

#include <syncscope/netcore/sim/link_model.hpp>
#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::netcore::rig {

Micros upTo(Random& random, Micros most);

/// Up to 1 s of round trip and 25% loss, and perhaps an outage of up to 10 s within `length`.
DuplexModel harshLink(Random& random, Micros length);

/// From 2 to 20 kB/s in one direction or both, steadily or in bursts, and half the time through a
/// short queue.
void narrow(DuplexModel& link, Random& random);

} // namespace syncscope::netcore::rig
