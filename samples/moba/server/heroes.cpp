#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

constexpr double kAttackSeconds = 0.8;
constexpr double kCriticalChance = 0.15;

void payAndRegenerate(Hero& hero) {
    hero.gold += 4;
    hero.experience += 3;
    Body& body = hero.body;
    if (body.alive()) {
        const int pace = within(body.at(), baseOf(body.team), kFountainMetres) ? 20 : 1;
        body.health = std::min(body.maxHealth, body.health + pace * body.maxHealth / 100);
        hero.mana = std::min(kMaxMana, hero.mana + pace * 8);
    }
}

} // namespace

void spawnHeroes(World& world) {
    for (int player = 1; player <= world.options.players; ++player) {
        Champion champion{.id = {static_cast<std::uint64_t>(player)},
                          .hero = {.body = {.radius = kHeroRadius, .team = teamOf(player)},
                                   .player = player,
                                   .mana = kMaxMana,
                                   .gold = 250}};
        // They start near the front, so that even a short match has fights.
        const Lane lane(laneOf(player), teamOf(player));
        champion.hero.body.place(lane.pointAt(lane.metres() / 2 - 28, sidestepOf(player)));
        refreshAttributes(world, champion);
        world.champions.push_back(champion);
    }
}

void refreshAttributes(const World& world, Champion& champion) {
    Hero& hero = champion.hero;
    const int maxHealth = 540 + 60 * hero.level + 150 * hero.amulet;
    if (hero.respawnsAt == Tick{}) {
        hero.body.health += maxHealth - hero.body.maxHealth;
    }
    hero.body.maxHealth = maxHealth;
    hero.speed = kHeroSpeed + (world.options.effects ? 0.5 * hero.boots : 0);
}

void reviveIfDue(World& world, Champion& champion) {
    Hero& hero = champion.hero;
    // The step has done this already, unless the player is away.
    if (returnToBase(hero, world.tick)) {
        champion.teleported = true;
    }
    if (hero.respawnsAt == Tick{} && !hero.body.alive()) {
        hero.body.health = hero.body.maxHealth;
        hero.mana = kMaxMana;
        world.server.explain(champion.id, "respawn");
    }
}

void attackWithHero(World& world, Champion& champion, EntityId target) {
    Hero& hero = champion.hero;
    const Body* victim = world.visibleEnemy(hero.body.team, target);
    if (victim == nullptr || !hero.body.alive() || world.tick < hero.stunEnds ||
        !within(hero.body.at(), victim->at(), kAttackRange + victim->radius)) {
        return;
    }
    hero.body.target = target;
    if (world.tick >= champion.attackReady) {
        champion.attackReady = world.tick + ticksIn(kAttackSeconds);
        const bool critical = world.random.chance(kCriticalChance);
        const int amount = 32 + 3 * hero.level + 12 * hero.blade;
        applyHit(world, target, {critical ? 2 * amount : amount, &champion, critical});
    }
}

void updateHero(World& world, Champion& champion) {
    Hero& hero = champion.hero;
    if (world.tick.value % kTickRate == 0) {
        payAndRegenerate(hero);
    }
    if (hero.level < kMaxLevel && hero.experience >= experienceToLeave(hero.level)) {
        ++hero.level;
        refreshAttributes(world, champion);
    }
    for (std::size_t buff = 0; buff < kBuffEnds.size(); ++buff) {
        if (hero.*kBuffEnds[buff] == world.tick) {
            world.server.emitEvent(game().buff, {champion.id, static_cast<Buff>(buff), false},
                                   {.about = champion.id});
        }
    }
}

} // namespace syncscope::moba
