#pragma once

#include "models/arena_frame.hpp"
#include "views/body_solid.hpp"

namespace syncscope::inspector {

/// An entity in sight of the 3D view, as the first layer shown that has it holds it.
struct SightedEntity {
    const recorder::SceneEntity* entity = nullptr; ///< Borrowed from the frame.
    Layer layer = Layer::Server;
    double depth = 0;
    /// Only for those that are drawn in full: the selected one, and the largest on the screen.
    std::optional<recorder::Pose> pose;
    BodySolid solid;
    double size = 0; ///< Its reach, in pixels.
};

/// Those drawn in full come last, and of those the farthest first.
std::vector<SightedEntity> sightedEntities(const Match& match, const ArenaFrame& arenaFrame,
                                           const Perspective& perspective);

/// The entity whose marker is at a pixel, or else the smallest whose body is; null if none is.
const recorder::SceneEntity* entitySeenAt(QPointF pixel, const Match& match,
                                          const ArenaFrame& arenaFrame,
                                          const Perspective& perspective);

} // namespace syncscope::inspector
