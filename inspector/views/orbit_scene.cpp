#include "views/orbit_scene.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

#include <unordered_set>

namespace syncscope::inspector {
namespace {

/// Bodies are drawn in software, so in a crowd the rest have only their markers.
constexpr std::size_t kMostSolids = 150;
constexpr double kSmallestSolid = 2.5; ///< Pixels.

} // namespace

std::vector<SightedEntity> sightedEntities(const Match& match, const ArenaFrame& arenaFrame,
                                           const Perspective& perspective) {
    std::vector<SightedEntity> sighted;
    std::unordered_set<EntityId> placed;
    for (const Layer layer : kLayers) {
        for (const recorder::SceneEntity& entity : arenaFrame.scene.layers[layer].entities) {
            if (!arenaFrame.shown[layer] || !entity.position ||
                !placed.insert(entity.row.id).second) {
                continue;
            }
            const double reach = recorder::reachOf(bodyOf(match, entity.row.kind, entity.values));
            if (perspective.sees(*entity.position, reach)) {
                const double depth = perspective.depthOf(*entity.position);
                sighted.push_back(
                    {.entity = &entity,
                     .layer = layer,
                     .depth = depth,
                     .size = reach * perspective.pixelsPerUnit(std::max(depth, reach / 2))});
            }
        }
    }
    std::ranges::sort(sighted, {}, [&](const SightedEntity& each) {
        return std::tuple(each.entity->row.id == arenaFrame.selected, each.size, -each.depth);
    });
    const auto full = std::span(sighted).last(std::min(sighted.size(), kMostSolids));
    for (SightedEntity& each : full) {
        each.pose = poseIn(match, arenaFrame.scene, each.layer, *each.entity);
        if (each.pose && each.size > kSmallestSolid) {
            each.solid = solidOf(bodyOf(match, each.entity->row.kind, each.entity->values),
                                 *each.pose, match.description().map.up, perspective);
        }
    }
    std::ranges::stable_sort(full, std::greater(), &SightedEntity::depth);
    return sighted;
}

const recorder::SceneEntity* entitySeenAt(QPointF pixel, const Match& match,
                                          const ArenaFrame& arenaFrame,
                                          const Perspective& perspective) {
    const recorder::SceneEntity* found = nullptr;
    double least = 12;
    for (const Layer layer : kLayers) {
        for (const recorder::SceneEntity& entity : arenaFrame.scene.layers[layer].entities) {
            const auto marker = arenaFrame.shown[layer] && entity.position
                                    ? perspective.pixelOf(*entity.position)
                                    : std::nullopt;
            if (marker && QLineF(pixel, *marker).length() < least) {
                least = QLineF(pixel, *marker).length();
                found = &entity;
            }
        }
    }
    if (found != nullptr) {
        return found;
    }
    // Bodies are translucent, so a rider is picked through the vehicle around it.
    least = std::numeric_limits<double>::infinity();
    for (const SightedEntity& each : sightedEntities(match, arenaFrame, perspective)) {
        if (each.size < least && each.solid.contains(pixel)) {
            least = each.size;
            found = each.entity;
        }
    }
    return found;
}

} // namespace syncscope::inspector
