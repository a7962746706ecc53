#include "views/body_outline.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

#include <numbers>

namespace syncscope::inspector {
namespace {

constexpr int kOutlineDirections = 72;

/// The way in the world that a flat way stands for.
Position liftedFrom(const ArenaCamera& camera, QPointF way) {
    const auto along = [&](Position axis) { return QPointF::dotProduct(camera.flat(axis), way); };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
}

} // namespace

bool BodyOutline::contains(QPointF offset) const {
    return corners.isEmpty() ? QLineF(bounds.center(), offset).length() <= bounds.width() / 2
                             : corners.containsPoint(offset, Qt::OddEvenFill);
}

std::optional<BodyOutline> outlineOf(const recorder::Match& match, const recorder::Scene& scene,
                                     recorder::Layer layer, const recorder::SceneEntity& entity,
                                     const ArenaCamera& camera, double standInRadius) {
    const Layout& kind = match.description().kinds[entity.row.kind];
    syncscope::Shape body = recorder::bodyOf(match, entity.row.kind, entity.values);
    if (!(recorder::reachOf(body) > 0) &&
        std::ranges::any_of(std::array{Role::Team, Role::Health, Role::Facing, Role::Orientation},
                            [&](Role role) { return kind.findSlot(role).has_value(); })) {
        body = {.type = ShapeType::Sphere, .radius = standInRadius};
    }
    const auto pose =
        recorder::reachOf(body) > 0 ? recorder::poseIn(match, scene, layer, entity) : std::nullopt;
    if (!pose) {
        return std::nullopt;
    }
    const Axis up = match.description().map.up;
    const recorder::Rotation rotation = pose->rotation.value_or(recorder::Rotation());
    const QPointF centre = camera.flat(
        rotation(up == Axis::Z ? Position{0, 0, body.raised} : Position{0, body.raised, 0}));
    BodyOutline outline;
    if (body.type == ShapeType::Sphere) {
        const QPointF corner(body.radius, body.radius);
        outline.bounds = QRectF(centre - corner, centre + corner);
    } else {
        // Every shape is convex, so its farthest points all round are its outline.
        for (int index = 0; index < kOutlineDirections; ++index) {
            const double angle = (index + 0.5) * 2 * std::numbers::pi / kOutlineDirections;
            outline.corners << camera.flat(recorder::farthestPoint(
                body, up, rotation, liftedFrom(camera, {std::cos(angle), std::sin(angle)})));
        }
        outline.bounds = outline.corners.boundingRect();
    }
    if (pose->rotation &&
        (kind.findSlot(Role::Orientation) ||
         (kind.findSlot(Role::Facing) && camera.plane == groundPlane(match.description().map)))) {
        const double front = body.type == ShapeType::Box ? body.length / 2 : body.radius;
        outline.facing = QLineF(centre, centre + camera.flat(rotation({front, 0, 0})));
    }
    return outline;
}

} // namespace syncscope::inspector
