#pragma once

#include "models/arena_frame.hpp"
#include "views/orbit_camera.hpp"

class QPainter;

namespace syncscope::inspector {

/// Paints a whole pane in 3D: the ground, bodies, markers, trails, callouts and the axes.
void paintOrbit(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                const OrbitCamera& camera);

} // namespace syncscope::inspector
