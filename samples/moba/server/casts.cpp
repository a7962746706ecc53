#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

using netcore::ActionRef;

constexpr double kSlowSeconds = 1.5;
constexpr double kSilenceSeconds = 1.5;
constexpr double kStunSeconds = 1;

Hit hitOf(Champion& caster, const Skill& skill, const ActionRef& action) {
    return {
        .amount = skill.damage * (9 + caster.hero.level) / 10, .dealer = &caster, .cause = action};
}

void announce(World& world, const Champion& caster, const Cast& cast, const ActionRef& action) {
    world.server.emitEvent(game().cast, cast, {.about = caster.id}, action);
}

/// Why Smite cannot reach a target; empty if it can. A target in fog gets the same answer whether
/// it lives or not, so that a refusal gives nothing away.
std::string_view whyNotSmite(World& world, const Champion& caster, EntityId target, double range) {
    const Body& from = caster.hero.body;
    const Champion* victim = world.champion(target);
    if (victim == nullptr || victim->hero.body.team == from.team) {
        return "needs an enemy hero";
    }
    if (!victim->spotted) {
        return "target not in sight";
    }
    if (!victim->hero.body.alive()) {
        return "target dead";
    }
    return within(from.at(), victim->hero.body.at(), range) ? "" : "out of range";
}

/// Where a hero or a minion was at a moment, if it was alive.
std::optional<Body> bodyAt(World& world, const netcore::Rewound& moment, EntityId id) {
    if (!isHero(id)) {
        return world.server.stateAt(moment, game().minion, id);
    }
    const std::optional<Hero> hero = world.server.stateAt(moment, game().hero, id);
    return hero && hero->body.alive() ? std::optional(hero->body) : std::nullopt;
}

/// The aimed shot. It pierces all on its line, judged where the caster saw them.
void castBolt(World& world, Champion& caster, Vec2 aim, const ActionRef& action) {
    constexpr double kNearMissMetres = 4;
    const Vec2 from = caster.hero.body.at();
    const Vec2 to = lineEnd(from, from + direction(aim - from) * kBolt.range);
    const netcore::Rewound moment = world.server.rewind(action);
    bool hitAny = false;
    world.forEachOf(enemyOf(caster.hero.body.team), [&](EntityId id, const Body& present) {
        // A target may have blinked away since that moment.
        if (!within(from, present.at(), kBolt.range + kBlink.range + kNearMissMetres)) {
            return;
        }
        const std::optional<Body> seen = bodyAt(world, moment, id);
        if (!seen) {
            return;
        }
        const double clearance = length(seen->at() - nearestOnSegment(seen->at(), from, to)) -
                                 seen->radius - kBoltHalfWidth;
        const bool hit = clearance <= 0;
        if (hit || (isHero(id) && clearance < kNearMissMetres)) {
            world.server.judge(moment, id, hit, std::abs(clearance));
        }
        if (hit) {
            hitAny = true;
            applyHit(world, id, hitOf(caster, kBolt, action));
            if (Champion* victim = world.champion(id)) {
                applyBuff(world, *victim, Buff::Slow, kSlowSeconds, caster.id);
            }
        }
    });
    announce(world, caster, {Command::Bolt, from, to, hitAny}, action);
}

void castShockwave(World& world, Champion& caster, const ActionRef& action) {
    const Vec2 centre = caster.hero.body.at();
    bool hitAny = false;
    world.forEachOf(enemyOf(caster.hero.body.team), [&](EntityId id, const Body& body) {
        if (!within(centre, body.at(), kShockwave.range + body.radius)) {
            return;
        }
        hitAny = true;
        applyHit(world, id, hitOf(caster, kShockwave, action));
        Champion* victim = world.champion(id);
        if (victim != nullptr && body.alive() && world.options.effects) {
            applyBuff(world, *victim, Buff::Silence, kSilenceSeconds, caster.id);
            knockBack(world, *victim, direction(body.at() - centre) * kKnockBackMetres, caster.id);
        }
    });
    announce(world, caster, {Command::Shockwave, centre, centre, hitAny}, action);
}

void useSkill(World& world, Champion& caster, const Skill& skill, const Input& input,
              const netcore::TakenIntent& intent) {
    const ActionRef& action = *intent.action;
    Hero& hero = caster.hero;
    std::string_view refusal = whyNot(hero, skill, world.tick);
    if (refusal.empty() && skill.command == Command::Smite) {
        refusal = whyNotSmite(world, caster, input.target, skill.range);
    }
    if (!refusal.empty()) {
        world.server.refuse(action, refusal);
        return;
    }
    world.server.confirm(action);
    if (skill.command != Command::Blink) {
        hero.mana -= skill.mana;
        hero.*skill.ready = world.tick + ticksIn(skill.cooldownSeconds);
    }
    if (skill.command == Command::Smite) {
        caster.windUp = {action, input.target};
        hero.windUpEnds = world.tick + ticksIn(kWindUpSeconds);
        return;
    }
    if (skill.command == Command::Bolt) {
        castBolt(world, caster, input.aim, action);
    } else if (skill.command == Command::Shockwave) {
        castShockwave(world, caster, action);
    } else if (intent.source == IntentSource::Late) {
        // A Blink that comes in time is part of the step.
        blink(hero, input.aim, world.tick);
        caster.teleported = true;
        world.server.explain(caster.id, "late blink", caster.id);
    }
    world.server.finish(action);
}

void buy(World& world, Champion& buyer, const Item& item, const ActionRef& action) {
    if (const std::string_view refusal = whyNot(buyer.hero, item); !refusal.empty()) {
        world.server.refuse(action, refusal);
        return;
    }
    buyer.hero.gold -= priceOf(item, buyer.hero);
    ++(buyer.hero.*item.rank);
    refreshAttributes(world, buyer);
    if (item.command == Command::Boots && world.options.effects) {
        world.server.explain(buyer.id, "boots");
    }
    world.server.confirm(action);
    world.server.finish(action);
}

} // namespace

void takeAction(World& world, Champion& caster, const Input& input,
                const netcore::TakenIntent& intent) {
    const auto skill = std::ranges::find(kSkills, input.command, &Skill::command);
    const auto item = std::ranges::find(kItems, input.command, &Item::command);
    if (skill != kSkills.end()) {
        useSkill(world, caster, *skill, input, intent);
    } else if (item != kItems.end()) {
        buy(world, caster, *item, *intent.action);
    } else {
        world.server.refuse(*intent.action, "no such command");
    }
}

void continueWindUp(World& world, Champion& caster) {
    if (!caster.windUp) {
        return;
    }
    const auto [action, target] = *caster.windUp;
    Hero& hero = caster.hero;
    // Once begun, it is already paid for, and follows its target for half as far again.
    Hero paidFor = hero;
    paidFor.mana = kSmite.mana;
    paidFor.smiteReady = {};
    std::string_view obstacle = whyNot(paidFor, kSmite, world.tick);
    if (obstacle.empty()) {
        obstacle = whyNotSmite(world, caster, target, 1.5 * kSmite.range);
    }
    if (!obstacle.empty()) {
        world.server.interrupt(action, obstacle);
        hero.windUpEnds = world.tick;
        caster.windUp.reset();
    } else if (world.tick >= hero.windUpEnds) {
        Champion& victim = *world.champion(target);
        announce(world, caster, {Command::Smite, hero.body.at(), victim.hero.body.at(), true},
                 action);
        applyHit(world, target, hitOf(caster, kSmite, action));
        applyBuff(world, victim, Buff::Stun, kStunSeconds, caster.id);
        world.server.finish(action);
        caster.windUp.reset();
    }
}

} // namespace syncscope::moba
