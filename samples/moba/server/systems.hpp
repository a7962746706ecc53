#pragma once

// What the files of this folder call in one another.

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>
#include <syncscope/moba/world.hpp>

namespace syncscope::moba {

// combat.cpp

struct Hit {
    int amount = 0;
    Champion* dealer = nullptr; ///< Null for a minion or a tower.
    bool critical = false;
    std::optional<netcore::ActionRef> cause;
};

void applyHit(World& world, EntityId target, const Hit& hit);
void applyBuff(World& world, Champion& victim, Buff buff, double seconds, EntityId source);

// casts.cpp

/// Checks an intent's action, and refuses it or carries it out.
void takeAction(World& world, Champion& caster, const Input& input,
                const netcore::TakenIntent& intent);
/// Lands or interrupts a Smite that is winding up.
void continueWindUp(World& world, Champion& caster);

// heroes.cpp

void spawnHeroes(World& world);
/// Works out what follows from a hero's level and items.
void refreshAttributes(const World& world, Champion& champion);
void reviveIfDue(World& world, Champion& champion);
void attackWithHero(World& world, Champion& champion, EntityId target);
/// Regeneration, income, levels and the end of buffs.
void updateHero(World& world, Champion& champion);

// creeps.cpp

void spawnCreeps(World& world);
void advanceCreeps(World& world);

// vision.cpp

/// Decides what each team sees of the other.
void spot(World& world);

} // namespace syncscope::moba
