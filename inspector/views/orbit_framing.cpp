#include "views/orbit_framing.hpp"
#include "state/level_picture.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::inspector {
namespace {

/// The followed entity may stray this share of the distance, so that its own jolts are seen.
constexpr double kOrbitSlack = 0.1;

/// The box around some points. Those that are not numbers are left out.
class Extent {
public:
    void include(Position point) {
        if (std::isfinite(point.x + point.y + point.z)) {
            const auto [low, high] = corners_.value_or(std::pair(point, point));
            corners_ = {
                {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)},
                {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)}};
        }
    }

    [[nodiscard]] bool empty() const { return !corners_; }
    [[nodiscard]] Position centre() const { return (corners_->first + corners_->second) * 0.5; }
    [[nodiscard]] double diagonal() const {
        return corners_ ? distance(corners_->first, corners_->second) : 0;
    }

private:
    std::optional<std::pair<Position, Position>> corners_;
};

Extent worldExtent(const Match& match, const ArenaFrame& arenaFrame) {
    Extent world;
    for (const recorder::SceneLayer& layer : arenaFrame.scene.layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (entity.position) {
                world.include(*entity.position);
            }
        }
    }
    const MapOutline& map = match.description().map;
    if (const auto edges = arenaFrame.level ? arenaFrame.level->bounds : LevelBounds::of(map)) {
        const double height = world.empty() ? 0 : heightPart(map.up, world.centre());
        world.include(worldPoint(map.up, {edges->left, edges->bottom}, height));
        world.include(worldPoint(map.up, {edges->right, edges->top}, height));
    }
    return world;
}

/// A recording does not say where the ground is. It is taken to be at 0 if that is close beneath
/// what is near the target, and else beneath the lowest of those things.
void settleGround(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame) {
    const Axis up = match.description().map.up;
    double lowest = heightPart(up, camera.target);
    const auto consider = [&](Position point, double below) {
        if (distance(point, camera.target) < camera.distance / 2) {
            lowest = std::min(lowest, heightPart(up, point) - below);
        }
    };
    for (const Layer layer : kLayers) {
        for (const recorder::SceneEntity& entity : arenaFrame.scene.layers[layer].entities) {
            if (entity.position) {
                const syncscope::Shape body = bodyOf(match, entity.row.kind, entity.values);
                const Position foot = recorder::farthestPoint(body, up, {}, worldPoint(up, {}, -1));
                // A radius alone says nothing of where the feet are.
                const bool shaped =
                    match.description().kinds[entity.row.kind].shape.type != ShapeType::None;
                consider(*entity.position, shaped ? -heightPart(up, foot) : 0);
            }
        }
        for (const Position point : arenaFrame.trails[layer]) {
            consider(point, 0);
        }
    }
    const bool zeroIsClose = lowest > -0.02 * camera.distance && lowest < 0.25 * camera.distance;
    camera.ground = zeroIsClose ? 0 : lowest;
}

} // namespace

void fitOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame) {
    if (const Extent world = worldExtent(match, arenaFrame); !world.empty()) {
        camera.target = world.centre();
        camera.distance = world.diagonal() > 0 ? world.diagonal() : 10;
        camera.zoom(1.15);
        settleGround(camera, match, arenaFrame);
    }
}

bool frameOrbit(OrbitCamera& camera, const Match& match, std::span<const ArenaFrame> frames) {
    const ArenaFrame& first = frames.front();
    fitOrbit(camera, match, first);
    Extent labelled;
    for (const ArenaFrame& each : frames) {
        for (const Callout& callout : each.callouts) {
            labelled.include(callout.position);
        }
    }
    if (labelled.empty()) {
        return false;
    }
    Extent travelled;
    for (const std::vector<Position>& trail : first.trails.items) {
        std::ranges::for_each(trail, [&](Position point) { travelled.include(point); });
    }
    const recorder::SceneEntity* entity = first.scene.find(first.selected);
    const double reach =
        entity != nullptr ? recorder::reachOf(bodyOf(match, entity->row.kind, entity->values)) : 0;
    // Without a body, the world and the entity's pace tell the game's scale.
    const double least = reach > 0 ? 10 * reach
                                   : std::max(1.5 * travelled.diagonal(),
                                              camera.distance / (labelled.diagonal() > 0 ? 30 : 4));
    camera.target = labelled.centre();
    camera.distance = std::max(4 * labelled.diagonal(), least);
    camera.zoom(1);
    settleGround(camera, match, first);
    return true;
}

void followOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame) {
    if (arenaFrame.callouts.empty()) {
        return;
    }
    // The last is what the screen showed, which moves at every frame and not only at every tick.
    const Position followed = arenaFrame.callouts.back().position;
    const double strayed = distance(followed, camera.target);
    const double slack = kOrbitSlack * camera.distance;
    if (!std::isfinite(strayed) || strayed <= slack) {
        return;
    }
    const bool jumped = strayed > camera.distance / 2;
    camera.target = jumped ? followed : followed + (camera.target - followed) * (slack / strayed);
    const double above = heightPart(match.description().map.up, followed) - camera.ground;
    if (jumped || above < -slack || above > camera.distance / 2) {
        settleGround(camera, match, arenaFrame);
    }
}

} // namespace syncscope::inspector
