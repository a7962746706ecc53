#pragma once

#include <syncscope/recorder/internal/rotation.hpp>

#include <QLineF>
#include <QPolygonF>
#include <QTransform>

namespace syncscope::inspector {

using recorder::operator+;
using recorder::operator-;
using recorder::operator*;

/// A point by its place on the two ground axes, and its height.
constexpr Position worldPoint(Axis up, QPointF flat, double height) {
    return up == Axis::Z ? Position{flat.x(), flat.y(), height}
                         : Position{flat.x(), height, flat.y()};
}

constexpr QPointF groundPart(Axis up, Position point) {
    return {point.x, up == Axis::Z ? point.y : point.z};
}

constexpr double heightPart(Axis up, Position point) {
    return up == Axis::Z ? point.z : point.y;
}

/// Looks at a point from a distance. From straight above and with no azimuth, it shows what the
/// map does: X to the right, and the second ground axis upwards.
struct OrbitCamera {
    Position target;
    double distance = 100;
    double azimuth = 0.5;    ///< In radians, anticlockwise as seen from above.
    double elevation = 0.45; ///< In radians above the horizon.
    double ground = 0;       ///< The grid's height.
    bool mirrored = false;   ///< Reverses the second ground axis, for the other handedness.

    /// A factor below 1 closes in.
    void zoom(double factor) { distance = std::clamp(distance * factor, 1e-4, 1e9); }
    void turn(double sideways, double upwards);
};

/// What a camera sees in a pane. Lines and polygons are cut to what lies in sight, so none that
/// passes behind the camera folds over, and none is vastly larger than the pane.
class Perspective {
public:
    Perspective(const OrbitCamera& camera, Axis up, QSizeF pane);

    /// How far ahead of the camera a point is.
    [[nodiscard]] double depthOf(Position point) const { return seen(point).z; }
    [[nodiscard]] double pixelsPerUnit(double depth) const { return focal_ / depth; }
    /// Nothing for a point that is behind the camera, or not a number.
    [[nodiscard]] std::optional<QPointF> pixelOf(Position point) const;
    /// Whether any of a ball may be in sight.
    [[nodiscard]] bool sees(Position centre, double radius) const;

    [[nodiscard]] std::optional<QLineF> line(Position from, Position to) const;
    /// Of a convex polygon. Empty if none of it is in sight.
    [[nodiscard]] QPolygonF polygon(std::span<const Position> corners) const;

    /// The way on the screen that a way in the world points, without perspective.
    [[nodiscard]] QPointF screenWay(Position way) const;
    /// The way in the world that moves the camera's target by so many pixels.
    [[nodiscard]] Position worldWay(QPointF pixels) const;

    [[nodiscard]] Position eye() const { return eye_; }
    [[nodiscard]] Position onGround(QPointF flat) const { return worldPoint(up_, flat, ground_); }
    [[nodiscard]] QTransform groundToPixels() const;

private:
    /// To the right of the camera, above it and ahead of it.
    [[nodiscard]] Position seen(Position point) const;
    [[nodiscard]] QPointF projected(Position seen) const;
    /// How far inside each wall of the visible space a seen point is.
    [[nodiscard]] std::array<double, 5> clearances(Position seen) const;

    Axis up_;
    double ground_;
    double distance_;
    QPointF middle_;
    double focal_; ///< In pixels.
    Position right_;
    Position above_;
    Position ahead_;
    Position eye_;
};

} // namespace syncscope::inspector
