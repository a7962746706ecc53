#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/pose.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

constexpr double kTickHair = 1e-6;
constexpr std::size_t kWorldsAtHand = 16;

/// Each link of the chain is blended in its own parent's frame, as a game draws it. An entity that
/// gets on or off stays with its old parent until the next tick.
std::optional<Placement> placementOnPath(const Match& match, ServerPath& path, EntityId entity,
                                         double tick) {
    const auto rows = path.between(entity, tick);
    auto from = placementOf(match, rows ? &rows->from : nullptr);
    const auto to = placementOf(match, rows ? &rows->to : nullptr);
    if (from && to && from->parent == to->parent) {
        Pose& pose = from->pose;
        pose.position = pose.position + (to->pose.position - pose.position) * rows->share;
        if (pose.rotation && to->pose.rotation) {
            pose.rotation = blend(*pose.rotation, *to->pose.rotation, rows->share);
        }
    }
    return from;
}

std::optional<Position> positionOnPath(const Match& match, ServerPath& path,
                                       const std::optional<Placement>& placed, double tick) {
    const auto pose = worldPose(
        placed, [&](EntityId parent) { return placementOnPath(match, path, parent, tick); });
    return pose ? std::optional(pose->position) : std::nullopt;
}

} // namespace

Tick wholeTick(double tick) {
    const auto limit = static_cast<double>(kMaxMagnitude);
    return {std::isnan(tick) ? 0
                             : static_cast<std::int64_t>(
                                   std::clamp(std::floor(tick + kTickHair), -limit, limit))};
}

const EntityView* ServerPath::World::find(EntityId entity) const {
    // Where an id ends one life and starts another, the later row counts.
    const auto after =
        std::ranges::upper_bound(entities, entity, {}, &std::pair<EntityId, EntityView>::first);
    return after != entities.begin() && (after - 1)->first == entity ? &(after - 1)->second
                                                                     : nullptr;
}

const ServerPath::World& ServerPath::worldAt(Tick tick) {
    const auto [place, fresh] = worlds_.try_emplace(tick);
    World& world = place->second;
    if (fresh && match_.server()) {
        world.state = match_.last<ServerState>(*match_.server(), TickRange{tick, tick});
        if (world.state) {
            match_.rows().forEach(*world.state, [&](EntityView entity) {
                world.entities.emplace_back(entity.row->id, entity);
            });
            std::ranges::stable_sort(world.entities, {}, &std::pair<EntityId, EntityView>::first);
        }
    }
    return world;
}

std::optional<ServerPath::Between> ServerPath::between(EntityId entity, double tick) {
    if (worlds_.size() > kWorldsAtHand) {
        worlds_.clear();
    }
    const Tick whole = wholeTick(tick);
    const EntityView* from = worldAt(whole).find(entity);
    if (from == nullptr) {
        return std::nullopt;
    }
    const double share = tick - static_cast<double>(whole.value);
    if (share < kTickHair) {
        return Between{*from, *from};
    }
    const World& next = worldAt(whole + 1);
    if (!next.state) {
        return std::nullopt;
    }
    const EntityView* to = next.find(entity);
    if (to == nullptr || to->row->kind != from->row->kind ||
        (to->row->flags & (EntityRow::kSpawned | EntityRow::kTeleported)) != 0) {
        return Between{*from, *from};
    }
    return Between{*from, *to, share};
}

std::optional<Position> ServerPath::position(EntityId entity, double tick) {
    const auto rows = between(entity, tick);
    if (rows &&
        (parentOf(match_, rows->from) != kNoEntity || parentOf(match_, rows->to) != kNoEntity)) {
        return positionOnPath(match_, *this, placementOnPath(match_, *this, entity, tick), tick);
    }
    const auto from = rows ? match_.rows().position(rows->from) : std::nullopt;
    const auto end = from ? match_.rows().position(rows->to) : std::nullopt;
    if (!end) {
        return std::nullopt;
    }
    const Position to = *end;
    return Position{std::lerp(from->x, to.x, rows->share), std::lerp(from->y, to.y, rows->share),
                    std::lerp(from->z, to.z, rows->share)};
}

std::optional<Position> worldPosition(const Match& match, ServerPath& server, std::uint16_t kind,
                                      std::span<const Value> values, double tick) {
    return positionOnPath(match, server, placementOf(match, kind, values), tick);
}

} // namespace syncscope::recorder
