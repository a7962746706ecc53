#include "read/tick_time_map.hpp"

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {

void TickTimeMap::add(Tick tick, MatchTime time) {
    const auto number = static_cast<double>(tick.value);
    if (points_.empty()) {
        points_.push_back({number, time});
    } else if (number > points_.back().tick) {
        points_.push_back({number, std::max(time, points_.back().time + Micros(1))});
    }
}

std::pair<TickTimeMap::Point, double>
TickTimeMap::stretchBefore(std::vector<Point>::const_iterator next) const {
    if (next == points_.begin()) {
        return {points_.empty() ? Point() : points_.front(), tickRate_};
    }
    const Point from = *(next - 1);
    return {from, next == points_.end()
                      ? tickRate_
                      : (next->tick - from.tick) / toSeconds(next->time - from.time)};
}

double TickTimeMap::tickAt(MatchTime time) const {
    const auto [from, rate] =
        stretchBefore(std::ranges::upper_bound(points_, time, {}, &Point::time));
    return from.tick + toSeconds(time - from.time) * rate;
}

MatchTime TickTimeMap::timeOf(double tick) const {
    constexpr double kFarthestSeconds = 1e12;
    const auto [from, rate] =
        stretchBefore(std::ranges::upper_bound(points_, tick, {}, &Point::tick));
    const double seconds = (tick - from.tick) / rate;
    return from.time + fromSeconds(std::isnan(seconds)
                                       ? 0
                                       : std::clamp(seconds, -kFarthestSeconds, kFarthestSeconds));
}

} // namespace syncscope::recorder
