#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

struct CreepStats {
    int health;
    int damage;
    double radius;
    double range;  ///< To its target's edge.
    double notice; ///< How far off it picks a target.
};

/// By Creep::Type.
constexpr std::array kCreepStats{CreepStats{260, 16, 0.5, 1, 8}, CreepStats{170, 22, 0.4, 5, 8},
                                 CreepStats{2500, 110, 1.6, kTowerRange, kTowerRange}};

constexpr double kMinionSpeed = 3.2;
constexpr int kWaveSeconds = 13;
/// Creeps choose and strike on a shared beat, so that a pack's blows fall in the same tick.
constexpr int kBeatTicks = 5;

const CreepStats& statsOf(const Creep& creep) {
    return kCreepStats[static_cast<std::size_t>(creep.type)];
}

void addCreep(World& world, Creep::Type type, Team team, int lane, double progress,
              double metresLeft) {
    Creep creep{.id = {++world.lastId.value}, .type = type, .lane = lane, .metresLeft = metresLeft};
    const CreepStats& stats = statsOf(creep);
    creep.body = {
        .radius = stats.radius, .team = team, .health = stats.health, .maxHealth = stats.health};
    creep.body.place(Lane(lane, team).pointAt(progress, metresLeft));
    world.creeps.push_back(creep);
}

/// Three melee and three ranged minions in each lane of each team, `marched` metres on their way.
void sendWave(World& world, double marched) {
    for (const Team team : {Team::Blue, Team::Red}) {
        for (int lane = 0; lane < Lane::kCount; ++lane) {
            if (marched + 12 > Lane(lane, team).metres() / 2) {
                continue;
            }
            for (const double metresLeft : {-1.6, 0.0, 1.6}) {
                addCreep(world, Creep::Type::Melee, team, lane, marched + 7, metresLeft);
                addCreep(world, Creep::Type::Ranged, team, lane, marched + 4.5, metresLeft);
            }
        }
    }
}

/// The nearest enemy that it notices; a hero only if there is nothing else.
EntityId chooseQuarry(World& world, const Creep& creep) {
    const Body& self = creep.body;
    const double notice = statsOf(creep).notice;
    EntityId chosen = kNoEntity;
    double least = INFINITY;
    world.forEachOf(enemyOf(self.team), [&](EntityId id, const Body& other) {
        if (!within(self.at(), other.at(), notice + other.radius)) {
            return;
        }
        const double reluctance = length(other.at() - self.at()) + (isHero(id) ? 2 * notice : 0);
        if (reluctance < least && world.visibleEnemy(self.team, id) != nullptr) {
            chosen = id;
            least = reluctance;
        }
    });
    return chosen;
}

void march(Creep& minion) {
    constexpr double kLookAheadMetres = 6;
    const Lane lane(minion.lane, minion.body.team);
    const double progress = lane.progressOf(minion.body.at()) + kLookAheadMetres;
    walk(minion.body, lane.pointAt(progress, minion.metresLeft), kMinionSpeed * kTickSeconds);
}

void advanceCreep(World& world, Creep& creep) {
    Body& self = creep.body;
    const bool onBeat = world.tick.value % kBeatTicks == 0;
    if (onBeat) {
        creep.quarry = chooseQuarry(world, creep);
    }
    const Body* quarry = world.visibleEnemy(self.team, creep.quarry);
    const CreepStats& stats = statsOf(creep);
    self.target = kNoEntity;
    if (quarry != nullptr && within(self.at(), quarry->at(), stats.range + quarry->radius)) {
        self.target = creep.quarry;
        if (onBeat && world.tick >= creep.attackReady) {
            creep.attackReady = world.tick + kTickRate;
            self.facing = degreesOf(quarry->at() - self.at());
            applyHit(world, creep.quarry, {stats.damage});
        }
    } else if (creep.type != Creep::Type::Tower) {
        if (quarry != nullptr) {
            walk(self, quarry->at(), kMinionSpeed * kTickSeconds);
        } else {
            march(creep);
        }
    }
}

/// Minions that reach the enemy's base are spent, which bounds their number in a lopsided match.
bool isGone(const Creep& creep) {
    const Body& body = creep.body;
    return creep.type != Creep::Type::Tower &&
           (!body.alive() || within(body.at(), baseOf(enemyOf(body.team)), 3));
}

} // namespace

void spawnCreeps(World& world) {
    for (const Team team : {Team::Blue, Team::Red}) {
        addCreep(world, Creep::Type::Tower, team, 0, 0, 0);
        for (int lane = 0; lane < Lane::kCount; ++lane) {
            for (const double share : {0.18, 0.37}) {
                addCreep(world, Creep::Type::Tower, team, lane, share * Lane(lane, team).metres(),
                         lane == 1 ? -4 : 4);
            }
        }
    }
    // The lanes start as full as they will stay.
    for (const double waves : {1.7, 1.0, 0.0}) {
        sendWave(world, waves * kWaveSeconds * kMinionSpeed);
    }
}

void advanceCreeps(World& world) {
    if (world.tick.value % ticksIn(kWaveSeconds) == 0) {
        sendWave(world, 0);
    }
    for (Creep& creep : world.creeps) {
        if (creep.body.alive()) {
            advanceCreep(world, creep);
        } else if (creep.rebuiltAt == world.tick) {
            creep.body.health = creep.body.maxHealth;
        }
    }
    std::erase_if(world.creeps, isGone);
}

} // namespace syncscope::moba
