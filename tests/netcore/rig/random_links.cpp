#include "netcore/rig/random_links.hpp"

#include "netcore/rig/rig.hpp"

#include <cmath>

namespace syncscope::netcore::rig {

using namespace std::chrono_literals;

Micros upTo(Random& random, Micros most) {
    return Micros(random.below(most.count() + 1));
}

DuplexModel harshLink(Random& random, Micros length) {
    // One link in four is as bad as is promised to work.
    const bool worst = random.chance(0.25);
    const Micros roundTrip = worst ? 1s : upTo(random, 1s);
    const Outage outage{.start = upTo(random, length), .length = worst ? 10s : upTo(random, 10s)};
    const std::uint64_t silenced = random.below(4); // A bit for each direction.
    DuplexModel link;
    for (const int direction : {0, 1}) {
        LinkModel& model = direction == 0 ? link.up : link.down;
        model = {.delay = roundTrip / 2,
                 .jitter = upTo(random, std::min<Micros>(roundTrip / 8, 60ms)),
                 .loss = worst ? 0.25 : random.between(0, 0.25),
                 .burst = random.between(1, 3),
                 .reorder = random.between(0, 0.1),
                 .duplicate = random.between(0, 0.05)};
        if ((silenced >> direction & 1) != 0) {
            model.outages = {outage};
        }
    }
    return link;
}

void narrow(DuplexModel& link, Random& random) {
    const std::uint64_t narrowed = 1 + random.below(3); // A bit for each direction.
    for (const int direction : {0, 1}) {
        if ((narrowed >> direction & 1) == 0) {
            continue;
        }
        LinkModel& model = direction == 0 ? link.up : link.down;
        const double rate = random.chance(0.3) ? 2000 : 2000 * std::pow(10, random.between(0, 1));
        if (random.chance(0.5)) {
            model.bytesPerSecond = rate;
        } else {
            model.capacityTrace = burstsOf(rate);
        }
        model.queueBytes = random.chance(0.5) ? 1500 + random.below(15'000) : 0;
    }
}

} // namespace syncscope::netcore::rig
