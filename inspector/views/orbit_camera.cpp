#include "views/orbit_camera.hpp"

#include <numbers>

namespace syncscope::inspector {
namespace {

/// In shorter sides of the pane, which gives a field of view of 40 degrees.
constexpr double kFocalLength = 1.37;
/// Nothing nearer than this share of the target's distance is drawn, whatever the game's unit.
constexpr double kNearShare = 0.02;
/// Cut edges lie this many pixels outside the pane.
constexpr double kCutMargin = 16;

} // namespace

void OrbitCamera::turn(double sideways, double upwards) {
    constexpr double kHalfTurn = std::numbers::pi;
    azimuth = std::remainder(azimuth + sideways, 2 * kHalfTurn);
    elevation = std::clamp(elevation + upwards, -kHalfTurn / 2, kHalfTurn / 2);
}

Perspective::Perspective(const OrbitCamera& camera, Axis up, QSizeF pane)
    : up_(up), ground_(camera.ground), distance_(camera.distance),
      middle_(pane.width() / 2, pane.height() / 2),
      focal_(kFocalLength * std::max(1.0, std::min(pane.width(), pane.height()))) {
    const double hand = camera.mirrored ? -1 : 1;
    const double sine = std::sin(camera.azimuth);
    const double cosine = std::cos(camera.azimuth);
    const QPointF onward(-sine, hand * cosine);
    right_ = worldPoint(up, {cosine, hand * sine}, 0);
    above_ = worldPoint(up, onward * std::sin(camera.elevation), std::cos(camera.elevation));
    ahead_ = worldPoint(up, onward * std::cos(camera.elevation), -std::sin(camera.elevation));
    eye_ = camera.target - ahead_ * camera.distance;
}

Position Perspective::seen(Position point) const {
    const Position way = point - eye_;
    return {recorder::dot(way, right_), recorder::dot(way, above_), recorder::dot(way, ahead_)};
}

QPointF Perspective::projected(Position seen) const {
    return middle_ + QPointF(seen.x, -seen.y) * (focal_ / seen.z);
}

std::array<double, 5> Perspective::clearances(Position seen) const {
    const double across = seen.z * (middle_.x() + kCutMargin) / focal_;
    const double down = seen.z * (middle_.y() + kCutMargin) / focal_;
    return {seen.z - kNearShare * distance_, across + seen.x, across - seen.x, down + seen.y,
            down - seen.y};
}

std::optional<QPointF> Perspective::pixelOf(Position point) const {
    const Position view = seen(point);
    return view.z > kNearShare * distance_ && std::isfinite(view.z) ? std::optional(projected(view))
                                                                    : std::nullopt;
}

bool Perspective::sees(Position centre, double radius) const {
    const double slant = 1 + (std::max(middle_.x(), middle_.y()) + kCutMargin) / focal_;
    return std::ranges::all_of(clearances(seen(centre)), [&](double room) {
        return std::isfinite(room) && room > -radius * slant;
    });
}

std::optional<QLineF> Perspective::line(Position from, Position to) const {
    const Position start = seen(from);
    const Position end = seen(to);
    const auto before = clearances(start);
    const auto after = clearances(end);
    double first = 0;
    double last = 1;
    for (std::size_t wall = 0; wall < before.size(); ++wall) {
        if (!std::isfinite(before[wall] + after[wall]) || (before[wall] < 0 && after[wall] < 0)) {
            return std::nullopt;
        }
        const double crossing = before[wall] / (before[wall] - after[wall]);
        first = before[wall] < 0 ? std::max(first, crossing) : first;
        last = after[wall] < 0 ? std::min(last, crossing) : last;
    }
    const auto at = [&](double share) { return projected(start + (end - start) * share); };
    return first < last ? std::optional(QLineF(at(first), at(last))) : std::nullopt;
}

QPolygonF Perspective::polygon(std::span<const Position> corners) const {
    std::vector<Position> kept;
    for (const Position corner : corners) {
        kept.push_back(seen(corner));
        if (!std::isfinite(kept.back().z)) {
            return {};
        }
    }
    for (std::size_t wall = 0; wall < clearances({}).size(); ++wall) {
        const std::vector<Position> whole = std::exchange(kept, {});
        for (std::size_t index = 0; index < whole.size(); ++index) {
            const Position from = whole[index];
            const Position to = whole[(index + 1) % whole.size()];
            const double before = clearances(from)[wall];
            const double after = clearances(to)[wall];
            if (before >= 0) {
                kept.push_back(from);
            }
            if ((before < 0) != (after < 0)) {
                kept.push_back(from + (to - from) * (before / (before - after)));
            }
        }
    }
    QPolygonF pixels;
    for (const Position corner : kept) {
        pixels << projected(corner);
    }
    return pixels;
}

QPointF Perspective::screenWay(Position way) const {
    return {recorder::dot(way, right_), -recorder::dot(way, above_)};
}

Position Perspective::worldWay(QPointF pixels) const {
    return (right_ * pixels.x() - above_ * pixels.y()) * (distance_ / focal_);
}

QTransform Perspective::groundToPixels() const {
    // Qt takes a matrix with small entries for a singular one, so depths are in target distances.
    const auto row = [&](Position way) {
        const double depth = recorder::dot(way, ahead_);
        const QPointF pixel = middle_ * depth + screenWay(way) * focal_;
        return Position{pixel.x(), pixel.y(), depth} * (1 / distance_);
    };
    const Position x = row(worldPoint(up_, {1, 0}, 0));
    const Position y = row(worldPoint(up_, {0, 1}, 0));
    const Position origin = row(onGround({}) - eye_);
    return {x.x, x.y, x.z, y.x, y.y, y.z, origin.x, origin.y, origin.z};
}

} // namespace syncscope::inspector
