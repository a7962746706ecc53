#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

bool sees(const Body& watcher, double sight, const Body& other) {
    return watcher.team != other.team && within(watcher.at(), other.at(), sight) &&
           watcher.alive() && lineEnd(watcher.at(), other.at()) == other.at();
}

bool isSpotted(const World& world, const Body& body) {
    const auto heroSees = [&](const Champion& c) { return sees(c.hero.body, kHeroSight, body); };
    const auto creepSees = [&](const Creep& c) { return sees(c.body, kCreepSight, body); };
    return std::ranges::any_of(world.champions, heroSees) ||
           std::ranges::any_of(world.creeps, creepSees);
}

} // namespace

void spot(World& world) {
    for (Champion& each : world.champions) {
        each.spotted = isSpotted(world, each.hero.body);
    }
    // A creep walks a third of a metre in two ticks, so half of them are looked for in each.
    for (Creep& each : world.creeps) {
        if ((each.id.value + world.tick.value) % 2 == 0) {
            each.spotted = isSpotted(world, each.body);
        }
    }
}

} // namespace syncscope::moba
