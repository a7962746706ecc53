#include "views/body_solid.hpp"

#include <numbers>

namespace syncscope::inspector {
namespace {

constexpr int kRoundCorners = 32;
/// A round body with a smaller radius in pixels has no rings.
constexpr double kRingedRadius = 9;

/// A body's centre, and its own axes in the world.
struct BodyAxes {
    Position centre;
    Position front;
    Position side;
    Position top;
};

QPointF roundCorner(int index) {
    const double angle = index * 2 * std::numbers::pi / kRoundCorners;
    return {std::cos(angle), std::sin(angle)};
}

BodySolid boxSolid(const syncscope::Shape& body, const BodyAxes& axes, Axis up,
                   const Perspective& perspective) {
    const std::array ways{axes.front, axes.side, axes.top};
    const std::array halves{body.length / 2, body.width / 2, body.height / 2};
    const Position toEye = perspective.eye() - axes.centre;
    bool inside = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        inside = inside && std::abs(recorder::dot(toEye, ways[axis])) < halves[axis];
    }
    BodySolid solid;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Position a = ways[(axis + 1) % 3] * halves[(axis + 1) % 3];
        const Position b = ways[(axis + 2) % 3] * halves[(axis + 2) % 3];
        for (const Position normal : {ways[axis], ways[axis] * -1}) {
            const Position middle = axes.centre + normal * halves[axis];
            if (inside || recorder::dot(toEye, normal) > halves[axis]) {
                solid.faces.push_back(
                    {perspective.polygon(std::array{middle + a + b, middle + a - b, middle - a - b,
                                                    middle - a + b}),
                     std::clamp(0.5 + 0.5 * heightPart(up, normal) + 0.2 * normal.x, 0.0, 1.0)});
            }
        }
    }
    return solid;
}

/// A sphere is a capsule whose two ends coincide.
BodySolid roundSolid(double radius, double halfShaft, const BodyAxes& axes,
                     const Perspective& perspective) {
    const std::array ends{axes.centre - axes.top * halfShaft, axes.centre + axes.top * halfShaft};
    const bool clear = std::ranges::all_of(ends, [&](Position end) {
        return perspective.pixelOf(end) && perspective.depthOf(end) > 1.2 * radius;
    });
    BodySolid solid;
    if (clear) {
        const std::array centres{*perspective.pixelOf(ends[0]), *perspective.pixelOf(ends[1])};
        const auto pixelsOf = [&](Position end) {
            const double depth = perspective.depthOf(end);
            return radius * perspective.pixelsPerUnit(std::sqrt(depth * depth - radius * radius));
        };
        const std::array radii{pixelsOf(ends[0]), pixelsOf(ends[1])};
        QPolygonF& outline = solid.faces.emplace_back(QPolygonF(), 0.6).corners;
        for (int index = 0; index < kRoundCorners; ++index) {
            const QPointF way = roundCorner(index);
            const bool upper =
                QPointF::dotProduct(centres[1] - centres[0], way) > radii[0] - radii[1];
            outline << centres[upper] + way * radii[upper];
        }
        if (radii[0] < kRingedRadius) {
            return solid;
        }
    }
    for (const Position end : std::span(ends).first(halfShaft > 0 ? 2 : 1)) {
        const auto spoke = [&](int index) {
            const QPointF corner = roundCorner(index);
            return (axes.front * corner.x() + axes.side * corner.y()) * radius;
        };
        for (int index = 0; index < kRoundCorners; ++index) {
            const Position from = spoke(index);
            if (const auto piece = perspective.line(end + from, end + spoke(index + 1));
                piece && (!clear || recorder::dot(perspective.eye() - end - from, from) > 0)) {
                solid.rings << *piece;
            }
        }
    }
    return solid;
}

} // namespace

bool BodySolid::contains(QPointF pixel) const {
    return std::ranges::any_of(faces, [&](const Face& face) {
        return face.corners.containsPoint(pixel, Qt::OddEvenFill);
    });
}

QRectF BodySolid::bounds() const {
    QRectF all;
    for (const Face& face : faces) {
        all |= face.corners.boundingRect();
    }
    return all;
}

BodySolid solidOf(const syncscope::Shape& body, const recorder::Pose& pose, Axis up,
                  const Perspective& perspective) {
    const recorder::Rotation rotation = pose.rotation.value_or(recorder::Rotation());
    const Position top = rotation(worldPoint(up, {}, 1));
    const BodyAxes axes{pose.position + top * body.raised, rotation({1, 0, 0}),
                        rotation(worldPoint(up, {0, 1}, 0)), top};
    switch (body.type) {
    case ShapeType::None:
        return {};
    case ShapeType::Sphere:
        return roundSolid(body.radius, 0, axes, perspective);
    case ShapeType::Capsule:
        return roundSolid(body.radius, std::max(body.height / 2 - body.radius, 0.0), axes,
                          perspective);
    case ShapeType::Box:
        break;
    }
    return boxSolid(body, axes, up, perspective);
}

} // namespace syncscope::inspector
