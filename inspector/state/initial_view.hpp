#pragma once

#include "state/start_request.hpp"

namespace syncscope::inspector {

/// Goes to a place in a match that has just been opened. What the place leaves open is chosen to
/// show something: the first mark or else the largest correction, and that client's own entity.
void showInitialView(Session& session, const StartPosition& place);

/// Call when a diagnosis has arrived. If the window chose the place and the user has stayed there,
/// it goes to the first bug. A correction that was chosen earlier gets its cause. With nothing
/// chosen, the correction or finding of the playhead's tick is meant, as by the command that opens
/// it.
void linkSubject(Session& session);

/// The shell command that opens the inspector as it is now.
QString commandForView(const Session& session);

} // namespace syncscope::inspector
