#pragma once

#include <syncscope/moba/game.hpp>
#include <syncscope/netcore/server.hpp>
#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::moba {

struct WorldOptions {
    int players = 10;
    std::uint64_t seed = 1;
    /// Off, the server does nothing to a hero that its client could not predict: no knock-back,
    /// stun, silence or slow, no death, and no speed from boots.
    bool effects = true;
};

/// A hero, with what only the server knows of it.
struct Champion {
    struct WindUp {
        netcore::ActionRef action;
        EntityId target;
    };

    EntityId id;
    Hero hero;
    Tick attackReady;
    std::optional<WindUp> windUp;
    bool spotted = false; ///< The other team sees it.
    bool teleported = false;
};

/// A minion or a tower.
struct Creep {
    enum class Type : std::uint8_t { Melee, Ranged, Tower };

    EntityId id;
    Type type = Type::Melee;
    Body body;
    int lane = 0;
    double metresLeft = 0; ///< Of the lane's middle line.
    EntityId quarry = kNoEntity;
    Tick attackReady;
    Tick rebuiltAt;
    bool spotted = false;
};

/// The true state of a match. Each file of server/ holds one group of the rules that change it.
struct World {
    /// The server must outlive the world.
    World(netcore::Server& authority, const WorldOptions& worldOptions);

    /// Plays the tick that the server has begun.
    void advance(std::span<const netcore::TakenIntent> intents);
    /// Hands every entity to the server, with who may see it.
    void publish();

    /// These give null for an id that names no such entity.
    Champion* champion(EntityId id);
    Creep* creep(EntityId id);
    Body* body(EntityId id);
    /// A living enemy of `team` in its vision.
    Body* visibleEnemy(Team team, EntityId id);

    /// Calls `visit(EntityId, Body&)` for each living minion, tower and hero of a team.
    template <class Visit>
    void forEachOf(Team team, Visit visit) {
        for (Creep& each : creeps) {
            if (each.body.team == team && each.body.alive()) {
                visit(each.id, each.body);
            }
        }
        for (Champion& each : champions) {
            if (each.hero.body.team == team && each.hero.body.alive()) {
                visit(each.id, each.hero.body);
            }
        }
    }

    netcore::Server& server;
    WorldOptions options;
    netcore::Random random;
    Tick tick;
    std::vector<Champion> champions; ///< In order of id.
    std::vector<Creep> creeps;       ///< In order of id.
    Score score;
    EntityId lastId;
};

/// Pushes a hero at once, as far as rocks and the arena's edge allow.
void knockBack(World& world, Champion& victim, Vec2 push, EntityId source = kNoEntity);

} // namespace syncscope::moba
