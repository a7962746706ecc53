#pragma once

#include "views/arena_camera.hpp"

#include <syncscope/recorder/analysis/scene.hpp>

#include <QLineF>
#include <QPolygonF>

namespace syncscope::inspector {

/// An entity's body as the camera's plane shows it, in flat offsets from its position.
struct BodyOutline {
    QRectF bounds;
    QPolygonF corners; ///< Empty for a sphere, which fills its bounds.
    /// From its centre to its front, shortened as it points out of the plane.
    std::optional<QLineF> facing;

    [[nodiscard]] bool contains(QPointF offset) const;
};

/// An entity with neither shape nor radius is a sphere of `standInRadius`, if it has a team, health
/// or direction to show. Otherwise it has none.
std::optional<BodyOutline> outlineOf(const recorder::Match& match, const recorder::Scene& scene,
                                     recorder::Layer layer, const recorder::SceneEntity& entity,
                                     const ArenaCamera& camera, double standInRadius = 0);

} // namespace syncscope::inspector
