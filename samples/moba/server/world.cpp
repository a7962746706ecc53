#include "server/systems.hpp"

namespace syncscope::moba {
namespace {

constexpr EntityId kScoreId{100};
static_assert(kScoreId.value > kMaxPlayers);

netcore::Exposure exposureOf(const Body& body, bool spotted) {
    const auto team = static_cast<std::uint32_t>(body.team);
    return {.team = team, .seenBy = spotted ? UINT64_MAX : std::uint64_t{1} << team};
}

} // namespace

World::World(netcore::Server& authority, const WorldOptions& worldOptions)
    : server(authority), options(worldOptions), random(options.seed), lastId(kScoreId) {
    spawnHeroes(*this);
    spawnCreeps(*this);
    spot(*this);
}

void World::advance(std::span<const netcore::TakenIntent> intents) {
    tick = server.tick();
    const auto forEachIntent = [&](auto visit) {
        for (const netcore::TakenIntent& intent : intents) {
            if (Champion* owner = champion(intent.entity)) {
                visit(*owner, game().input.read(intent.values), intent);
            }
        }
    };
    for (Champion& each : champions) {
        each.teleported = false;
        each.hero.body.target = kNoEntity;
    }
    // All move before any strikes, so that a client's number does not decide who is hit where.
    forEachIntent([this](Champion& owner, Input input, const netcore::TakenIntent& intent) {
        const bool blinks = input.command == Command::Blink;
        if (blinks && intent.action) {
            takeAction(*this, owner, input, intent);
        }
        server.step(intent, game().hero, owner.hero);
    });
    for (Champion& each : champions) {
        reviveIfDue(*this, each);
    }
    forEachIntent([this](Champion& owner, Input input, const netcore::TakenIntent& intent) {
        if (intent.action && input.command != Command::Blink) {
            takeAction(*this, owner, input, intent);
        }
        if (intent.source != IntentSource::Late) {
            attackWithHero(*this, owner, input.target);
        }
    });
    advanceCreeps(*this);
    for (Champion& each : champions) {
        continueWindUp(*this, each);
        updateHero(*this, each);
    }
    spot(*this);
}

void World::publish() {
    constexpr float kHeroPriority = 4;
    const Moba& tables = game();
    for (const Champion& each : champions) {
        netcore::Exposure exposure = exposureOf(each.hero.body, each.spotted);
        exposure.priority = kHeroPriority;
        exposure.teleported = each.teleported;
        server.publish(tables.hero, each.id, each.hero, exposure);
    }
    server.publish(tables.score, kScoreId, score);
    for (const Creep& each : creeps) {
        netcore::Exposure exposure = exposureOf(each.body, each.spotted);
        const bool isTower = each.type == Creep::Type::Tower;
        // Where towers stand is no secret, so fog only makes their news slower.
        exposure.unseen = isTower ? netcore::Sight::LowRate : netcore::Sight::Hidden;
        server.publish(isTower ? tables.tower : tables.minion, each.id, each.body, exposure);
    }
}

Champion* World::champion(EntityId id) {
    return id.value >= 1 && id.value <= champions.size() ? &champions[id.value - 1] : nullptr;
}

Creep* World::creep(EntityId id) {
    const auto found = std::ranges::lower_bound(creeps, id, {}, &Creep::id);
    return found != creeps.end() && found->id == id ? &*found : nullptr;
}

Body* World::body(EntityId id) {
    if (Champion* found = champion(id)) {
        return &found->hero.body;
    }
    Creep* found = creep(id);
    return found != nullptr ? &found->body : nullptr;
}

Body* World::visibleEnemy(Team team, EntityId id) {
    Body* found = body(id);
    if (found == nullptr || found->team == team || !found->alive()) {
        return nullptr;
    }
    return (isHero(id) ? champion(id)->spotted : creep(id)->spotted) ? found : nullptr;
}

} // namespace syncscope::moba
