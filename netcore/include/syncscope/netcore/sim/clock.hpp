#pragma once

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/schema/ids.hpp>

namespace syncscope::netcore {

/// One side's clock in a simulation. *True time* is the time since the simulation began, which only
/// the simulator and its links know; no side should ever see it.
struct SimClock {
    Micros offset{};     ///< What it shows at true time 0.
    double driftPpm = 0; ///< Microseconds that it gains in each true second.

    /// A clock as a real machine has one: up to a day from zero, and within 50 ppm.
    static SimClock random(Random& random);

    [[nodiscard]] Time read(Micros trueTime) const;

    /// The first true time at which it shows `time` or later.
    [[nodiscard]] Micros trueTimeOf(Time time) const;
};

} // namespace syncscope::netcore
