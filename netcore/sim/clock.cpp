#include <syncscope/netcore/sim/clock.hpp>

#include <cmath>

namespace syncscope::netcore {

SimClock SimClock::random(Random& random) {
    constexpr double kDaySeconds = 86'400;
    constexpr double kQuartzPpm = 50;
    return {.offset = fromSeconds(random.between(0, kDaySeconds)),
            .driftPpm = random.between(-kQuartzPpm, kQuartzPpm)};
}

Time SimClock::read(Micros trueTime) const {
    return Time{offset + trueTime + Micros{std::llround(toSeconds(trueTime) * driftPpm)}};
}

Micros SimClock::trueTimeOf(Time time) const {
    const double shownSeconds = toSeconds(time.time_since_epoch() - offset);
    // Rounding leaves the estimate within a microsecond or two, so start early and walk up.
    Micros trueTime = fromSeconds(shownSeconds / (1 + driftPpm * 1e-6)) - Micros{3};
    while (read(trueTime) < time) {
        ++trueTime;
    }
    return trueTime;
}

} // namespace syncscope::netcore
