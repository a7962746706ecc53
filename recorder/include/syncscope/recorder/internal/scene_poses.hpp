#pragma once

// The world poses of a scene's entities. A parent that a layer lacks, as when a prediction holds
// only the rider, is taken from another layer.

#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/internal/pose.hpp>

namespace syncscope::recorder {

/// An entity whose height is absent is put at the server's height, or else at 0.
std::optional<Pose> poseIn(const Match& match, const Scene& scene, Layer layer,
                           const SceneEntity& entity);

/// As compareLayers(), with the values alone.
std::optional<EntityLayers> layerValues(const Match& match, const Scene& scene, EntityId entity);

/// An entity's way through the world in a range, since its last teleport or new life.
std::vector<Position> trailOf(const Match& match, const Track& track, TimeRange range);

} // namespace syncscope::recorder
