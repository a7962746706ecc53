#pragma once

// Where the 3D view's camera goes by itself. Each keeps the direction that it looks in.

#include "models/arena_frame.hpp"
#include "views/orbit_camera.hpp"

namespace syncscope::inspector {

/// Shows the map, the level's picture and every entity.
void fitOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame);

/// Closes in until the labelled positions lie clearly apart. Without any it fits all, and returns
/// false.
bool frameOrbit(OrbitCamera& camera, const Match& match, std::span<const ArenaFrame> frames);

/// Keeps the selected entity near the middle, and the grid beneath it.
void followOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame);

} // namespace syncscope::inspector
