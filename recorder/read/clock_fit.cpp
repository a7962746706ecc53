#include "read/clock_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace syncscope::recorder {
namespace {

constexpr double kMostDriftPpm = 2000;
/// Over a shorter time jitter would pass for drift, and a real drift moves a clock by little.
constexpr double kLeastSecondsForDrift = 20;

/// A sample, from the first one: seconds of the server, and the client's lead in microseconds.
struct Bound {
    double seconds = 0;
    double lead = 0;
};

struct Corridor {
    double below = -std::numeric_limits<double>::infinity();
    double above = std::numeric_limits<double>::infinity();

    [[nodiscard]] double width() const { return above - below; }
};

struct Bounds {
    std::vector<Bound> upper;
    std::vector<Bound> lower;

    /// The leads at second 0 that a drift leaves possible.
    [[nodiscard]] Corridor corridorAt(double driftPpm) const {
        Corridor corridor;
        for (const Bound bound : upper) {
            corridor.above = std::min(corridor.above, bound.lead - driftPpm * bound.seconds);
        }
        for (const Bound bound : lower) {
            corridor.below = std::max(corridor.below, bound.lead - driftPpm * bound.seconds);
        }
        return corridor;
    }

    /// The seconds that have bounds from both sides.
    [[nodiscard]] Range<double> shared() const {
        const auto [upperFirst, upperLast] = std::ranges::minmax(upper, {}, &Bound::seconds);
        const auto [lowerFirst, lowerLast] = std::ranges::minmax(lower, {}, &Bound::seconds);
        return {std::max(upperFirst.seconds, lowerFirst.seconds),
                std::min(upperLast.seconds, lowerLast.seconds)};
    }

    /// How far from a line that fits any other can lie. The true clock is one of those, and the
    /// farthest are the steepest each way, at an end.
    [[nodiscard]] double doubtOf(double lead, double driftPpm) const {
        const Range<double> ends = shared();
        double doubt = 0;
        for (double beyond : {-kMostDriftPpm, kMostDriftPpm}) {
            double steepest = driftPpm;
            while (std::abs(beyond - steepest) > 1e-3) {
                const double middle = (steepest + beyond) / 2;
                (corridorAt(middle).width() >= 0 ? steepest : beyond) = middle;
            }
            const Corridor corridor = corridorAt(steepest);
            for (const double seconds : {ends.first, ends.last}) {
                const double ours = lead + (driftPpm - steepest) * seconds;
                doubt = std::max({doubt, corridor.above - ours, ours - corridor.below});
            }
        }
        return doubt;
    }

    /// The drift at which `score`, which must be concave, is greatest.
    template <class Score>
    static double bestDrift(Score score) {
        double low = -kMostDriftPpm;
        double high = kMostDriftPpm;
        while (high - low > 1e-3) {
            const double third = (high - low) / 3;
            if (score(low + third) < score(high - third)) {
                low += third;
            } else {
                high -= third;
            }
        }
        return std::round((low + high) / 2 * 100) / 100;
    }
};

} // namespace

MatchTime ClockMap::toMatch(Time time) const {
    const Micros elapsed = time - sideAnchor;
    if (driftPpm == 0) {
        return matchAnchor + elapsed;
    }
    const double gained = static_cast<double>(elapsed.count()) * driftPpm / (1e6 + driftPpm);
    return matchAnchor + elapsed - Micros(std::llround(gained));
}

Time ClockMap::toSide(MatchTime time) const {
    const Micros elapsed = time - matchAnchor;
    return sideAnchor + elapsed +
           Micros(std::llround(static_cast<double>(elapsed.count()) * driftPpm / 1e6));
}

ClockMap fitClock(std::span<const ClockSample> samples) {
    const ClockSample& first = samples.front();
    Bounds bounds;
    for (const ClockSample& sample : samples) {
        const Micros elapsed = sample.onServer - first.onServer;
        const Micros lead = sample.onClient - first.onClient - elapsed;
        (sample.direction == Direction::Down ? bounds.upper : bounds.lower)
            .push_back({toSeconds(elapsed), static_cast<double>(lead.count())});
    }

    ClockMap clock{.basis = ClockBasis::OneWay, .matchAnchor = first.onServer};
    double lead = 0;
    if (bounds.upper.empty() || bounds.lower.empty()) {
        const Corridor corridor = bounds.corridorAt(0);
        lead = bounds.upper.empty() ? corridor.below : corridor.above;
    } else {
        const Range<double> shared = bounds.shared();
        const bool drifts = shared.last - shared.first >= kLeastSecondsForDrift;
        if (drifts) {
            clock.driftPpm =
                Bounds::bestDrift([&](double drift) { return bounds.corridorAt(drift).width(); });
        }
        const Corridor corridor = bounds.corridorAt(clock.driftPpm);
        lead = (corridor.above + corridor.below) / 2;
        clock.basis = ClockBasis::BothWays;
        // A negative width means that a clock jumped, and no line fits.
        clock.leastDelay = Micros(std::llround(std::ceil(std::abs(corridor.width()) / 2)));
        const double doubt = drifts ? bounds.doubtOf(lead, clock.driftPpm) : 0;
        clock.uncertainty = std::max(*clock.leastDelay, Micros(std::llround(doubt)));
    }
    clock.sideAnchor = first.onClient + Micros(std::llround(lead));
    return clock;
}

} // namespace syncscope::recorder
