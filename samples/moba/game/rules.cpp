#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>
#include <syncscope/netcore/game.hpp>

namespace syncscope::moba {

std::string_view nameOf(Command command) {
    constexpr std::array kNames{"none",  "bolt",  "shockwave", "blink",
                                "smite", "boots", "blade",     "amulet"};
    return kNames.at(static_cast<std::size_t>(command));
}

std::string_view nameOf(Buff buff) {
    return std::array{"stun", "silence", "slow"}.at(static_cast<std::size_t>(buff));
}

std::string_view nameOf(Team team) {
    return team == Team::Blue ? "blue" : "red";
}

std::string_view whyNot(const Hero& hero, const Skill& skill, Tick tick) {
    if (hero.respawnsAt != Tick{}) {
        return "dead";
    }
    if (hero.level < skill.level) {
        return "not learned";
    }
    if (tick < hero.stunEnds) {
        return "stunned";
    }
    if (tick < hero.silenceEnds) {
        return "silenced";
    }
    if (tick < hero.*skill.ready) {
        return "on cooldown";
    }
    return hero.mana < skill.mana ? "not enough mana" : "";
}

std::string_view whyNot(const Hero& hero, const Item& item) {
    if (hero.*item.rank >= kMaxRank) {
        return "already at its highest rank";
    }
    return hero.gold < priceOf(item, hero) ? "not enough gold" : "";
}

void blink(Hero& hero, Vec2 aim, Tick tick) {
    Body& body = hero.body;
    const Vec2 way = aim - body.at();
    body.place(
        freePoint(body.at() + direction(way) * std::min(length(way), kBlink.range), body.radius));
    hero.blinkReady = tick + ticksIn(kBlink.cooldownSeconds);
}

bool returnToBase(Hero& hero, Tick tick) {
    if (hero.respawnsAt == Tick{} || tick < hero.respawnsAt) {
        return false;
    }
    hero.respawnsAt = {};
    hero.body.place(Lane(0, hero.body.team).pointAt(5, sidestepOf(hero.player)));
    return true;
}

void stepHero(Hero& hero, const Input& input, netcore::Step& step) {
    constexpr double kSlowedShare = 0.6;
    // The client knows this tick in advance, so a respawn needs no correction.
    if (returnToBase(hero, step.tick)) {
        step.teleported = true;
        return;
    }
    if (hero.respawnsAt != Tick{} || step.tick < hero.stunEnds) {
        return;
    }
    if (input.command == Command::Blink && whyNot(hero, kBlink, step.tick).empty()) {
        blink(hero, input.aim, step.tick);
        step.teleported = true;
    } else if (input.walking) {
        const double speed = hero.speed * (step.tick < hero.slowEnds ? kSlowedShare : 1);
        walk(hero.body, input.goal, speed * step.seconds);
    }
}

} // namespace syncscope::moba
