#include <syncscope/moba/game.hpp>
#include <syncscope/moba/human.hpp>
#include <syncscope/moba/rules.hpp>

#include <fmt/format.h>

namespace syncscope::moba {
namespace {

using Tone = Screen::Floater::Tone;

template <class T>
void dropOlder(std::vector<T>& things, Time oldest) {
    std::erase_if(things, [oldest](const T& thing) { return thing.born < oldest; });
}

std::string obituaryOf(const Kill& kill) {
    const std::string victim = isHero(kill.victim) ? fmt::format("Player {}", kill.victim.value)
                                                   : fmt::format("A {} tower", nameOf(kill.team));
    return kill.hero == kNoEntity ? victim + " fell"
                                  : fmt::format("{} fell to player {}", victim, kill.hero.value);
}

} // namespace

void Human::command(Time now, netcore::Client& client) {
    sampler_.send(now, client);
    if (now >= nextSample_) {
        nextSample_ = now + Screen::kSampleInterval;
        auto& samples = screen_.net;
        const netcore::ClientStats stats = client.stats();
        samples.push_back(
            {now, stats, !samples.empty() && stats.corrections > samples.back().stats.corrections});
        if (samples.size() > Screen::kSamples) {
            samples.pop_front();
        }
    }
}

void Human::see(Time now, const netcore::Scene& scene) {
    screen_.now = now;
    // Without a connection the scene is empty, and the last picture and score stay up.
    if (!scene.entities.empty()) {
        takeEntities(scene);
    }
    screen_.windUps.clear();
    for (const netcore::PlayingAction& action : scene.actions) {
        screen_.windUps.push_back({action.started, game().input.read(action.intent)});
    }

    dropOlder(screen_.floaters, now - Screen::kFloaterLife);
    dropOlder(screen_.flashes, now - Screen::kFlashLife);
    dropOlder(screen_.messages, now - Screen::kMessageLife);
    takeEvents(scene);

    sampler_.follow(screen_.view);
    screen_.orders = sampler_.held();
    if (onFrame) {
        onFrame();
    }
}

void Human::click(Vec2 point) {
    if (const Unit* enemy = enemyNear(point, 0.5, false)) {
        sampler_.attack(enemy->id);
    } else {
        sampler_.walkTo(point);
    }
}

void Human::press(Command command, Vec2 cursor) {
    const Unit* rival = enemyNear(cursor, 5, true);
    sampler_.use(command, cursor, rival != nullptr ? rival->id : kNoEntity);
}

void Human::say(std::string text) {
    screen_.messages.push_back({screen_.now, std::move(text)});
}

const Unit* Human::enemyNear(Vec2 point, double slack, bool heroesOnly) const {
    const View& view = screen_.view;
    const Unit* nearest = nullptr;
    for (const Unit& unit : view.units) {
        const double gap = length(unit.body.at() - point) - unit.body.radius;
        if (view.self && unit.body.team != view.self->body.team && gap < slack &&
            (!heroesOnly || isHero(unit.id))) {
            nearest = &unit;
            slack = gap;
        }
    }
    return nearest;
}

void Human::floatOver(EntityId id, Screen::Floater floater) {
    for (const View* view : {&screen_.view, &viewBefore_}) {
        if (const Unit* unit = view->find(id)) {
            floater.born = screen_.now;
            floater.at = unit->body.at();
            // Two that start together go side by side.
            for (const Screen::Floater& other : screen_.floaters) {
                if (screen_.now - other.born < Screen::kFloaterLife / 3 &&
                    within(other.at, floater.at, 1.4)) {
                    floater.at.x = other.at.x + 1.8;
                }
            }
            screen_.floaters.push_back(std::move(floater));
            return;
        }
    }
}

void Human::takeEntities(const netcore::Scene& scene) {
    const Moba& tables = game();
    screen_.renderTick = scene.renderTick;
    std::swap(viewBefore_, screen_.view);
    screen_.view.read(scene);
    screen_.heroes.clear();
    scene.forEach(tables.hero,
                  [this](EntityId, const Hero& hero) { screen_.heroes.push_back(hero); });
    scene.forEach(tables.score, [this](EntityId, const Score& score) { screen_.score = score; });
}

/// Numbers and hits come from the server's events alone, so none can show twice.
void Human::takeEvents(const netcore::Scene& scene) {
    const Moba& tables = game();
    scene.forEach(tables.damage, [&](const Damage& damage) {
        const Tone tone = damage.target == scene.own ? Tone::Taken
                          : damage.hero == scene.own ? Tone::Dealt
                                                     : Tone::Other;
        floatOver(damage.target,
                  {.text = fmt::format("{}{}", damage.amount, damage.critical ? "!" : ""),
                   .tone = tone,
                   .large = damage.critical});
    });
    scene.forEach(tables.cast,
                  [this](const Cast& cast) { screen_.flashes.push_back({screen_.now, cast}); });
    scene.forEach(tables.kill, [this](const Kill& kill) { say(obituaryOf(kill)); });
    scene.forEach(tables.buff, [this](const BuffChange& change) {
        if (change.added) {
            floatOver(change.target,
                      {.text = std::string(nameOf(change.buff)), .tone = Tone::Status});
        }
    });
    for (const netcore::ActionUpdate& update : scene.actionUpdates) {
        if (update.phase == ActionPhase::Refused) {
            say("Refused: " + update.reason);
        } else if (update.phase == ActionPhase::Interrupted) {
            say("Interrupted: " + update.reason);
        }
    }
}

} // namespace syncscope::moba
