#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

struct Bounty {
    int gold = 0;       ///< For the hero who dealt the last blow.
    int experience = 0; ///< For each enemy hero in sight of the death.
};

constexpr Bounty kMinionBounty{20, 15};
constexpr Bounty kTowerBounty{150, 100};
constexpr Bounty kHeroBounty{200, 120};
constexpr double kRebuildSeconds = 90;

void payBounty(World& world, const Body& victim, Champion* killer, Bounty bounty) {
    if (killer != nullptr) {
        killer->hero.gold += bounty.gold;
    }
    for (Champion& each : world.champions) {
        const Body& body = each.hero.body;
        if (body.team != victim.team && body.alive() &&
            within(body.at(), victim.at(), kHeroSight)) {
            each.hero.experience += bounty.experience;
        }
    }
}

void slay(World& world, EntityId id, Body& body, const Hit& hit) {
    const EntityId killer = hit.dealer != nullptr ? hit.dealer->id : kNoEntity;
    const auto winners = static_cast<std::size_t>(enemyOf(body.team));
    body.target = kNoEntity;
    if (Champion* victim = world.champion(id)) {
        victim->hero.respawnsAt = world.tick + ticksIn(5 + 0.5 * victim->hero.level);
        ++victim->hero.deaths;
        ++world.score.kills[winners];
        if (hit.dealer != nullptr) {
            ++hit.dealer->hero.kills;
        }
        world.server.explain(id, "death", killer);
        payBounty(world, body, hit.dealer, kHeroBounty);
    } else if (Creep& creep = *world.creep(id); creep.type == Creep::Type::Tower) {
        creep.rebuiltAt = world.tick + ticksIn(kRebuildSeconds);
        ++world.score.towers[winners];
        payBounty(world, body, hit.dealer, kTowerBounty);
    } else {
        payBounty(world, body, hit.dealer, kMinionBounty);
        return;
    }
    world.server.emitEvent(game().kill, {id, body.team, killer}, {}, hit.cause);
}

} // namespace

void applyHit(World& world, EntityId target, const Hit& hit) {
    Body* body = world.body(target);
    if (body == nullptr || !body->alive()) {
        return;
    }
    const int least = isHero(target) && !world.options.effects ? 1 : 0;
    body->health = std::max(least, body->health - hit.amount);
    // Among minions and towers, health tells the story; numbers are for the heroes' fights.
    if (hit.dealer != nullptr || isHero(target)) {
        const EntityId dealer = hit.dealer != nullptr ? hit.dealer->id : kNoEntity;
        world.server.emitEvent(game().damage, {target, dealer, hit.amount, hit.critical},
                               {.about = target}, hit.cause);
    }
    if (!body->alive()) {
        slay(world, target, *body, hit);
    }
}

void applyBuff(World& world, Champion& victim, Buff buff, double seconds, EntityId source) {
    if (!world.options.effects || !victim.hero.body.alive()) {
        return;
    }
    Tick& ends = victim.hero.*kBuffEnds[static_cast<std::size_t>(buff)];
    if (ends < world.tick) {
        world.server.emitEvent(game().buff, {victim.id, buff, true}, {.about = victim.id});
    }
    // This tick's step is over, so the time counts from the next.
    ends = std::max(ends, world.tick + 1 + ticksIn(seconds));
    world.server.explain(victim.id, nameOf(buff), source);
}

void knockBack(World& world, Champion& victim, Vec2 push, EntityId source) {
    Body& body = victim.hero.body;
    body.place(freePoint(lineEnd(body.at(), body.at() + push), body.radius));
    world.server.explain(victim.id, "knock-back", source);
}

} // namespace syncscope::moba
