#pragma once

// Where an entity is in the world, how it is turned, and what room it takes. A row's own position,
// which RowReader gives, is relative to its parent if it has one.

#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/rotation.hpp>

namespace syncscope::recorder {

struct Pose {
    Position position;
    /// By its orientation or facing. Nothing if its kind has such a field and the value is absent.
    std::optional<Rotation> rotation = Rotation();
};

/// What one row says.
struct Placement {
    Pose pose;
    EntityId parent = kNoEntity;
};

/// A chain of parents that is longer than this is taken for a cycle.
inline constexpr int kMostParents = 16;

bool hasParents(const Description& game);

/// kNoEntity if it has none, or the value is absent.
EntityId parentOf(const Match& match, std::uint16_t kind, std::span<const Value> values);
inline EntityId parentOf(const Match& match, EntityView entity) {
    return parentOf(match, entity.row->kind, entity.values);
}

std::optional<Rotation> rotationOf(const Match& match, std::uint16_t kind,
                                   std::span<const Value> values);

/// Nothing without a position.
std::optional<Placement> placementOf(const Match& match, std::uint16_t kind,
                                     std::span<const Value> values);
inline std::optional<Placement> placementOf(const Match& match, const EntityView* entity) {
    return entity != nullptr ? placementOf(match, entity->row->kind, entity->values) : std::nullopt;
}

/// A pose that is relative to `parent`, in the frame that `parent` is in.
std::optional<Pose> carriedBy(const Pose& parent, const Pose& pose);

/// Follows the chain of parents, for each of which `find(id)` gives an optional Placement. Nothing
/// if one is missing, or if they form a cycle.
template <class Find>
std::optional<Pose> worldPose(std::optional<Placement> placed, Find find) {
    for (int depth = 0; placed && placed->parent != kNoEntity; ++depth) {
        const std::optional<Placement> parent =
            depth < kMostParents ? find(placed->parent) : std::nullopt;
        const auto pose = parent ? carriedBy(parent->pose, placed->pose) : std::nullopt;
        placed = pose ? std::optional(Placement{*pose, parent->parent}) : std::nullopt;
    }
    return placed ? std::optional(placed->pose) : std::nullopt;
}

/// The position of one of a batch's entities, by the parents in that batch.
template <class Batch>
std::optional<Position> worldPosition(const Match& match, const Batch& batch, EntityView entity) {
    if (parentOf(match, entity) == kNoEntity) {
        return match.rows().position(entity);
    }
    const auto pose = worldPose(placementOf(match, &entity), [&](EntityId id) {
        const auto parent = match.rows().find(batch, id);
        return placementOf(match, parent ? &*parent : nullptr);
    });
    return pose ? std::optional(pose->position) : std::nullopt;
}

/// The position in any row, by the server's parents at a fractional tick.
std::optional<Position> worldPosition(const Match& match, ServerPath& server, std::uint16_t kind,
                                      std::span<const Value> values, double tick);

/// The kind's shape, with the entity's own radius if it has one. A radius alone makes a sphere.
syncscope::Shape bodyOf(const Match& match, std::uint16_t kind, std::span<const Value> values);

/// The point of a body that lies farthest in a direction of length 1, from the entity's position.
Position farthestPoint(const syncscope::Shape& body, Axis up, Rotation rotation,
                       Position direction);

/// No part of the body is farther than this from the entity's position.
double reachOf(const syncscope::Shape& body);

} // namespace syncscope::recorder
