#pragma once

// From which side, and how closely, to look at what is wrong.

#include "models/arena_frame.hpp"
#include "views/arena_camera.hpp"

namespace syncscope::inspector {

/// The plane that shows most of the selected entity's error. Without one it is the present plane,
/// or for a new subject the ground.
Plane planeOfError(const Session& session, Plane present, bool newSubject);

/// The span for callouts that lie `spread` apart. The camera shows the whole map.
double spanToShow(const Match& match, const ArenaFrame& frame, const ArenaCamera& whole,
                  double spread);

} // namespace syncscope::inspector
