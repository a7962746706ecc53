#include <syncscope/moba/arena.hpp>

namespace syncscope::moba {
namespace {

/// A quarter of the rocks; mirrors in both diagonals give the rest, so neither team is favoured.
/// They stand off the lanes, with room for a hero between any two.
constexpr Rock kQuarterOfRocks[] = {
    {{23, 40}, 5}, {{22, 60}, 4.5}, {{37, 56}, 5}, {{23, 79}, 5}, {{37, 72}, 3}, {{49, 62}, 2.5},
};

constexpr auto kRocks = [] {
    std::array<Rock, 4 * std::size(kQuarterOfRocks)> all{};
    auto next = all.begin();
    for (const auto& [centre, radius] : kQuarterOfRocks) {
        const Vec2 opposite = Vec2{kArenaMetres, kArenaMetres} - centre;
        *next++ = {centre, radius};
        *next++ = {{centre.y, centre.x}, radius};
        *next++ = {opposite, radius};
        *next++ = {{opposite.y, opposite.x}, radius};
    }
    return all;
}();

/// The first rock that a body of `radius` would touch within `reach` of a straight walk.
const Rock* rockAhead(Vec2 from, Vec2 heading, double reach, double radius) {
    const Rock* first = nullptr;
    for (const Rock& rock : kRocks) {
        const Vec2 offset = rock.centre - from;
        const double along = dot(offset, heading);
        if (along > 0 && along < reach &&
            std::abs(dot(offset, leftOf(heading))) < rock.radius + radius) {
            first = &rock;
            reach = along;
        }
    }
    return first;
}

/// The heading that grazes a rock, on the side nearer to `heading`.
Vec2 pastRock(const Rock& rock, Vec2 from, Vec2 heading, double radius) {
    const Vec2 offset = rock.centre - from;
    const double sine = std::min(1.0, (rock.radius + radius) / length(offset));
    const double side = dot(offset, leftOf(heading)) > 0 ? -1 : 1;
    const Vec2 towards = direction(offset);
    return towards * std::sqrt(1 - sine * sine) + leftOf(towards) * (side * sine);
}

} // namespace

std::span<const Rock> rocks() {
    return kRocks;
}

MapOutline arenaOutline() {
    constexpr int kCorners = 16;
    MapOutline outline{
        {{0, 0}, {kArenaMetres, 0}, {kArenaMetres, kArenaMetres}, {0, kArenaMetres}}};
    for (const auto& [centre, radius] : kRocks) {
        Polygon& polygon = outline.obstacles.emplace_back();
        for (int corner = 0; corner < kCorners; ++corner) {
            const double angle = 2 * std::numbers::pi * corner / kCorners;
            // Whole centimetres are the same with every maths library.
            polygon.push_back({centre.x + std::round(100 * radius * std::cos(angle)) / 100,
                               centre.y + std::round(100 * radius * std::sin(angle)) / 100});
        }
    }
    return outline;
}

Lane::Lane(int number, Team team)
    : start_(baseOf(team)),
      bend_(std::array<Vec2, kCount>{{{60, 60}, {10, 110}, {110, 10}}}[number]),
      end_(baseOf(enemyOf(team))), legMetres_(length(bend_ - start_)) {}

Vec2 Lane::pointAt(double progress, double metresLeft) const {
    progress = std::clamp(progress, 0.0, metres());
    const Vec2 heading = (progress < legMetres_ ? bend_ - start_ : end_ - bend_) * (1 / legMetres_);
    return bend_ + heading * (progress - legMetres_) + leftOf(heading) * metresLeft;
}

double Lane::progressOf(Vec2 point) const {
    const Vec2 early = nearestOnSegment(point, start_, bend_);
    const Vec2 late = nearestOnSegment(point, bend_, end_);
    return length(point - early) < length(point - late) ? length(early - start_)
                                                        : legMetres_ + length(late - bend_);
}

Vec2 freePoint(Vec2 point, double radius) {
    for (const Rock& rock : kRocks) {
        if (within(point, rock.centre, rock.radius + radius)) {
            point = rock.centre + direction(point - rock.centre) * (rock.radius + radius);
        }
    }
    return {std::clamp(point.x, radius, kArenaMetres - radius),
            std::clamp(point.y, radius, kArenaMetres - radius)};
}

Vec2 lineEnd(Vec2 from, Vec2 to) {
    const Vec2 heading = direction(to - from);
    double reach = length(to - from);
    for (const Rock& rock : kRocks) {
        const double along = dot(rock.centre - from, heading);
        const double aside = dot(rock.centre - from, leftOf(heading));
        if (along > 0 && std::abs(aside) < rock.radius) {
            const double entry = along - std::sqrt(rock.radius * rock.radius - aside * aside);
            if (entry < reach) {
                reach = entry;
                to = from + heading * entry;
            }
        }
    }
    return to;
}

void walk(Body& body, Vec2 goal, double stride) {
    constexpr double kArrivedMetres = 0.01;
    constexpr double kLookAheadMetres = 12;
    const Vec2 way = freePoint(goal, body.radius) - body.at();
    const double remaining = length(way);
    if (remaining < kArrivedMetres) {
        return;
    }
    Vec2 heading = way * (1 / remaining);
    const double reach = std::min(remaining, kLookAheadMetres);
    if (const Rock* rock = rockAhead(body.at(), heading, reach, body.radius)) {
        heading = pastRock(*rock, body.at(), heading, body.radius);
    }
    body.place(freePoint(body.at() + heading * std::min(stride, remaining), body.radius));
    body.facing = degreesOf(heading);
}

} // namespace syncscope::moba
