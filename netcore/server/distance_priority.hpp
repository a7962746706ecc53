#pragma once

#include "server/world_history.hpp"

#include <syncscope/netcore/snapshot/encoder.hpp>

namespace syncscope::netcore {

/// Scales the priority of each visible entity by how near it is to the client's own: by 4 at no
/// distance, and by 0.8 at the mean distance, so the game's units do not matter. Entities without a
/// position keep theirs.
void favourNearEntities(const GameModel& model, const WorldFrame& frame, EntityId own,
                        const SnapshotWorld& world, std::span<Visible> visible);

} // namespace syncscope::netcore
