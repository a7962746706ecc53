#pragma once

#include <syncscope/recorder/timeline.hpp>

#include <vector>

namespace syncscope::recorder {

/// Converts between ticks and match time: straight between known ticks, and by the tick rate
/// beyond them.
class TickTimeMap {
public:
    explicit TickTimeMap(double tickRate = 1) : tickRate_(tickRate) {}

    /// Ignores a tick that is not after the last. One at the same time comes a microsecond later,
    /// so that each tick has a moment of its own.
    void add(Tick tick, MatchTime time);

    [[nodiscard]] bool empty() const { return points_.empty(); }
    [[nodiscard]] double tickAt(MatchTime time) const;
    [[nodiscard]] MatchTime timeOf(double tick) const;

private:
    struct Point {
        double tick = 0;
        MatchTime time;
    };

    /// The point from which to go on before `next`, and the ticks a second from there.
    [[nodiscard]] std::pair<Point, double>
    stretchBefore(std::vector<Point>::const_iterator next) const;

    double tickRate_;
    std::vector<Point> points_;
};

} // namespace syncscope::recorder
