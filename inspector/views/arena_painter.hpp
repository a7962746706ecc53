#pragma once

#include "models/arena_shot.hpp"
#include "views/arena_camera.hpp"

class QPainter;

namespace syncscope::inspector {

/// Paints a whole pane: the map, each entity's body and markers, trails, callouts and a scale.
void paintArena(QPainter& painter, QSize pane, const Match& match, const ArenaShot& shot,
                const ArenaCamera& camera);

} // namespace syncscope::inspector
