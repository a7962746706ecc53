#include "views/orbit_framing.hpp"
#include "state/level_picture.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::inspector {
namespace {

/// The followed entity may stray this share of the distance, so that its own jolts are seen.
constexpr double kOrbitSlack = 0.1;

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

void Extent::include(Position point) {
    if (std::isfinite(point.x + point.y + point.z)) {
        const auto [low, high] = corners_.value_or(std::pair(point, point));
        corners_ = {
            {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)},
            {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)}};
    }
}

void Extent::includeWorld(const Match& match, const ArenaFrame& arenaFrame) {
    for (const recorder::SceneLayer& layer : arenaFrame.scene.layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (entity.position) {
                include(*entity.position);
            }
        }
    }
    const MapOutline& map = match.description().map;
    if (const auto edges = arenaFrame.level ? arenaFrame.level->bounds : LevelBounds::of(map)) {
        const double height = empty() ? 0 : heightPart(map.up, centre());
        include(worldPoint(map.up, {edges->left, edges->bottom}, height));
        include(worldPoint(map.up, {edges->right, edges->top}, height));
    }
}

double paceOf(const ArenaFrame& arenaFrame) {
    double pace = 0;
    for (const std::vector<Position>& trail : arenaFrame.trails.items) {
        std::vector<double> steps;
        for (std::size_t index = 1; index < trail.size(); ++index) {
            if (const double step = distance(trail[index - 1], trail[index]); std::isfinite(step)) {
                steps.push_back(step);
            }
        }
        std::ranges::sort(steps);
        if (steps.size() >= 3) {
            pace = std::max(pace, steps[steps.size() / 2] * static_cast<double>(steps.size()));
        }
    }
    return pace;
}

bool fitOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame, Extent world) {
    world.includeWorld(match, arenaFrame);
    if (world.empty()) {
        return false;
    }
    camera.target = world.centre();
    camera.distance = world.diagonal() > 0 ? world.diagonal() : 10;
    camera.zoom(1.15);
    settleGround(camera, match, arenaFrame);
    return true;
}

bool frameOrbit(OrbitCamera& camera, const Match& match, std::span<const ArenaFrame> frames) {
    const ArenaFrame& first = frames.front();
    Extent labelled;
    double error = 0;
    for (const ArenaFrame& each : frames) {
        for (const Callout& callout : each.callouts) {
            if (!callout.aside) {
                labelled.include(callout.position);
            }
            if (callout.errorFrom) {
                error = std::max(
                    error, distance(callout.position, each.callouts[*callout.errorFrom].position));
            }
        }
    }
    if (labelled.empty()) {
        return false;
    }
    Extent world;
    world.includeWorld(match, first);
    const recorder::SceneEntity* entity = first.scene.find(first.selected);
    const double reach =
        entity != nullptr ? recorder::reachOf(bodyOf(match, entity->row.kind, entity->values)) : 0;
    // Without a body, the world and the entity's pace tell the game's scale.
    const double least =
        reach > 0
            ? 10 * reach
            : std::max(1.5 * paceOf(first), world.diagonal() / (labelled.diagonal() > 0 ? 30 : 4));
    camera.target = labelled.centre();
    // An error's line must be long enough to see.
    camera.distance =
        std::max(4 * labelled.diagonal(), error > 0 ? std::min(least, 16 * error) : least);
    camera.distance = camera.distance > 0 ? camera.distance : 10;
    camera.zoom(1);
    settleGround(camera, match, first);
    return true;
}

std::optional<Position> followedIn(const ArenaFrame& arenaFrame) {
    // The last is what the screen showed, which moves at every frame and not only at every tick.
    const auto last = std::ranges::find(arenaFrame.callouts.rbegin(), arenaFrame.callouts.rend(),
                                        false, &Callout::aside);
    return last == arenaFrame.callouts.rend() ? std::nullopt : std::optional(last->position);
}

void followOrbit(OrbitCamera& camera, const Match& match, const ArenaFrame& arenaFrame) {
    const Position followed = followedIn(arenaFrame).value_or(camera.target);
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
