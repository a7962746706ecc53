#pragma once

#include "state/level_picture.hpp"
#include "views/arena_camera.hpp"
#include "views/orbit_camera.hpp"

class QPainter;

namespace syncscope::inspector {

/// Under the map. The camera must show the ground plane.
void paintLevel(QPainter& painter, QSize pane, const LevelPicture& level,
                const ArenaCamera& camera);
/// On the ground of the 3D view.
void paintLevel(QPainter& painter, const LevelPicture& level, const Perspective& perspective);

} // namespace syncscope::inspector
