#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/bot.hpp>
#include <syncscope/moba/rules.hpp>

namespace syncscope::moba {
namespace {

double healthShare(const Body& body) {
    return static_cast<double>(body.health) / std::max(body.maxHealth, 1);
}

} // namespace

void Bot::see(Time now, const netcore::Scene& scene) {
    if (now < nextThought_) {
        return;
    }
    nextThought_ = now + fromSeconds(random_.between(0.15, 0.35));
    view_.read(scene);
    if (view_.self && view_.self->body.alive()) {
        think(*view_.self);
    }
    sampler_.follow(view_);
}

void Bot::think(const Hero& self) {
    retreating_ = healthShare(self.body) < (retreating_ ? 0.8 : 0.2);
    const Unit* rival = nearestEnemy(Unit::Type::Hero, kBolt.range);
    const Unit* prey = nearestEnemy(Unit::Type::Minion, 10);
    chooseCommand(self, rival, prey);
    chooseMove(self, rival, prey);
}

void Bot::chooseCommand(const Hero& self, const Unit* rival, const Unit* prey) {
    const Vec2 here = self.body.at();
    const auto reaches = [&](const Skill& skill, const Unit* unit) {
        return unit != nullptr && within(here, unit->body.at(), skill.range) &&
               whyNot(self, skill, view_.tick).empty();
    };
    const Item& item = kItems[random_.below(kItems.size())];
    // Hesitating also keeps it from asking twice before the first answer is back.
    if (random_.chance(0.5)) {
        return;
    }
    if (retreating_ && whyNot(self, kBlink, view_.tick).empty()) {
        sampler_.use(Command::Blink, baseOf(self.body.team));
    } else if (reaches(kSmite, rival)) {
        sampler_.use(Command::Smite, {}, rival->id);
    } else if (reaches(kShockwave, rival)) {
        sampler_.use(Command::Shockwave);
    } else if (reaches(kBolt, rival)) {
        sampler_.use(Command::Bolt, rival->body.at() + scatter(1.6));
    } else if (self.mana > kMaxMana / 2 && reaches(kBolt, prey)) {
        sampler_.use(Command::Bolt, prey->body.at() + scatter(0.5));
    } else if (whyNot(self, item).empty()) {
        sampler_.use(item.command);
    }
}

void Bot::chooseMove(const Hero& self, const Unit* rival, const Unit* prey) {
    const Vec2 here = self.body.at();
    if (retreating_) {
        sampler_.walkTo(baseOf(self.body.team));
        return;
    }
    const Unit* tower = nearestEnemy(Unit::Type::Tower, kTowerRange + 3);
    if (tower != nullptr && isHero(tower->body.target)) {
        sampler_.walkTo(here + direction(here - tower->body.at()) * 6);
    } else if (rival != nullptr && tower == nullptr &&
               healthShare(self.body) > healthShare(rival->body) - 0.15) {
        // Circles its rival, now closer and now further.
        const Vec2 away = direction(here - rival->body.at());
        sampler_.walkTo(rival->body.at() + away * 4.5 + scatter(2.5), rival->id);
    } else if (const Unit* target = prey != nullptr ? prey : tower; random_.chance(0.5)) {
        sampler_.walkTo(placeInLane(self), target != nullptr ? target->id : kNoEntity);
    } else if (target != nullptr && random_.chance(0.4)) {
        sampler_.attack(target->id);
    }
}

const Unit* Bot::nearestEnemy(Unit::Type type, double range) const {
    const Body& self = view_.self->body;
    const Unit* nearest = nullptr;
    for (const Unit& unit : view_.units) {
        if (unit.type == type && unit.body.team != self.team &&
            within(self.at(), unit.body.at(), range)) {
            nearest = &unit;
            range = length(unit.body.at() - self.at());
        }
    }
    return nearest;
}

/// Just behind the foremost minion or tower of its team in its lane.
Vec2 Bot::placeInLane(const Hero& self) {
    const Lane lane(laneOf(std::max(self.player, 1)), self.body.team);
    double front = 0;
    for (const Unit& unit : view_.units) {
        if (unit.body.team != self.body.team || unit.type == Unit::Type::Hero) {
            continue;
        }
        const double progress = lane.progressOf(unit.body.at());
        if (progress > front && within(lane.pointAt(progress), unit.body.at(), 6)) {
            front = progress;
        }
    }
    return lane.pointAt(front - 2) + scatter(3);
}

Vec2 Bot::scatter(double metres) {
    return {random_.between(-metres, metres), random_.between(-metres, metres)};
}

} // namespace syncscope::moba
