#pragma once

// Where the 3D view's camera goes by itself. Each keeps the direction that it looks in.

#include "models/arena_frame.hpp"
#include "views/orbit_camera.hpp"

namespace syncscope::inspector {

/// The box around some points. Those that are not numbers are left out.
class Extent {
public:
    void include(Position point);
    /// Every entity, and the level's picture or else the map's boundary.
    void includeWorld(const Match& match, const ArenaFrame& arenaFrame);

    [[nodiscard]] bool empty() const { return !corners_; }
    [[nodiscard]] Position centre() const { return (corners_->first + corners_->second) * 0.5; }
    [[nodiscard]] Position size() const {
        return corners_ ? corners_->second - corners_->first : Position();
    }
    [[nodiscard]] double diagonal() const { return distance({}, size()); }

private:
    std::optional<std::pair<Position, Position>> corners_;
};

/// The length of the selected entity's trail at its usual pace, which a teleport does not change.
double paceOf(const ArenaFrame& arenaFrame);

/// The place that a camera follows; nothing if the selected entity is in no layer that is shown.
std::optional<Position> followedIn(const ArenaFrame& arenaFrame);

/// Shows the frame's whole world, and what `world` holds already. False if there is nothing.
bool fitOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame,
              Extent world = {});

/// Closes in until the labelled positions lie clearly apart. False if there are none.
bool frameOrbit(OrbitCamera& camera, const Match& match, std::span<const ArenaFrame> frames);

/// Keeps the selected entity near the middle, and the grid beneath it.
void followOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame);

} // namespace syncscope::inspector
