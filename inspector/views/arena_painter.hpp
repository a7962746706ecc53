#pragma once

#include "models/arena_frame.hpp"
#include "views/arena_camera.hpp"

class QPainter;

namespace syncscope::inspector {

/// Paints a whole pane: the map, each entity's body and markers, trails, callouts and a scale.
void paintArena(QPainter& painter, QSize pane, const Match& match, const ArenaFrame& arenaFrame,
                const ArenaCamera& camera);

} // namespace syncscope::inspector
