#include "netcore/rig/rig.hpp"

#include <algorithm>
#include <utility>

namespace syncscope::netcore::rig {
namespace {

constexpr Address kServerAddress = Address::loopback(4000);
constexpr const char* kRigMatch = "rig";

void forward(Micros now, const Datagram& datagram, const std::function<bool(const Payload&)>& pass,
             std::vector<std::size_t>& sizes, Link& link) {
    sizes.push_back(datagram.bytes.size());
    if (!pass || pass({datagram.bytes.begin(), datagram.bytes.end()})) {
        link.send(now, datagram.bytes);
    }
}

} // namespace

DuplexModel steadyLink(Micros roundTrip) {
    return {.up = {.delay = roundTrip / 2}, .down = {.delay = roundTrip / 2}};
}

std::shared_ptr<const CapacityTrace> burstsOf(double bytesPerSecond) {
    return std::make_shared<CapacityTrace>(
        CapacityTrace{{fromSeconds(CapacityTrace::kBytes / bytesPerSecond)}});
}

DuplexModel deadLink() {
    const LinkModel dead{.outages = {{.length = std::chrono::hours(1000)}}};
    return {dead, dead};
}

void Player::setLink(const DuplexModel& link) {
    up.setModel(link.up);
    down.setModel(link.down);
}

Rig::Rig(RigSetup setup)
    : game(setup.tickRate), record_(setup.record), random_(setup.seed),
      clock_(SimClock::random(random_)) {
    setup.server.matchId = kRigMatch;
    setup.server.key = key;
    Tap* const own = record_ ? &log : nullptr;
    server = std::make_unique<Server>(game, setup.server, serverTime(),
                                      setup.tap != nullptr ? setup.tap : own);
}

Player& Rig::join(PlayerSetup setup) {
    const auto number = static_cast<std::uint32_t>(players.size() + 1);
    const Grant grant{kRigMatch, {number}, "player " + std::to_string(number), kServerAddress};
    players.push_back({.setup = setup,
                       .token = makeToken(key, grant),
                       .address = {.host = {127, 0, 1, static_cast<std::uint8_t>(number)}},
                       .up = Link(setup.link.up, random_.next()),
                       .down = Link(setup.link.down, random_.next())});
    Player& player = players.back();
    world[player.entity()].exposure.team = setup.team;
    server->control(player.id(), player.entity(), setup.team);
    restart(player);
    return player;
}

void Rig::restart(Player& player) {
    // What is on its way from or to the old port is lost with it.
    while (player.up.receive(Micros::max()) || player.down.receive(Micros::max())) {
    }
    ++player.address.port;
    player.clock = SimClock::random(random_);
    player.nextFrame = now_ + Micros(random_.below(player.setup.framePeriod.count()));
    const PlayerSetup& setup = player.setup;
    Tap* const own = record_ ? player.log.get() : nullptr;
    player.client = std::make_unique<Client>(setup.game != nullptr ? *setup.game : game,
                                             ClientSetup{player.token, setup.settings},
                                             setup.tap != nullptr ? setup.tap : own);
}

double Rig::serverTick() const {
    return static_cast<double>(server->tick().value + 1) -
           toSeconds(server->nextTickTime() - serverTime()) * game.description().tickRate;
}

std::optional<ActionId> Rig::act(Player& player, Trick trick) {
    return player.client->act(timeOf(player), game.drive,
                              {player.input.dx, player.input.dy, trick});
}

Micros Rig::nextTick() const {
    return std::max(clock_.trueTimeOf(server->nextTickTime()), serverStalledUntil_);
}

Micros Rig::nextMoment() const {
    Micros next = nextTick();
    for (const Player& player : players) {
        const Micros up = std::max(player.up.nextArrival().value_or(next), serverStalledUntil_);
        next = std::min({next, player.nextFrame, up, player.down.nextArrival().value_or(next)});
    }
    return std::max(next, now_);
}

void Rig::run(Micros length) {
    const Micros end = now_ + length;
    for (Micros next = now_; next <= end; next = nextMoment()) {
        now_ = next;
        if (now_ >= serverStalledUntil_) {
            serve();
        }
        for (Player& player : players) {
            play(player);
        }
    }
    now_ = end;
}

void Rig::serve() {
    for (Player& player : players) {
        while (const auto delivery = player.up.receive(now_)) {
            server->receive(serverTime(), {player.address, delivery->bytes});
        }
    }
    if (now_ >= nextTick()) {
        tick();
    }
    while (auto item = server->nextNews()) {
        news.push_back(std::move(*item));
    }
    while (const auto datagram = server->nextDatagram()) {
        const auto to = std::ranges::find(players, datagram->peer, &Player::address);
        if (to != players.end()) {
            forward(now_, *datagram, to->passDown, to->sizesDown, to->down);
        }
    }
}

void Rig::tick() {
    for (const TakenIntent& intent : server->beginTick(serverTime())) {
        Drive input = game.drive.read(intent.values);
        if (intent.action && onAction) {
            onAction(intent, input);
        } else if (intent.action) {
            server->finish(*intent.action);
        }
        if (const auto body = world.find(intent.entity); body != world.end()) {
            server->step(intent, game.tank, body->second.tank, game.drive, input);
        }
    }
    for (const auto& effect : std::exchange(effects_, {})) {
        effect();
    }
    if (onTick) {
        onTick();
    }
    for (auto& [id, body] : world) {
        server->publish(game.tank, id, body.tank, body.exposure);
        body.exposure.teleported = false;
        body.exposure.spawned = false;
    }
    server->endTick(serverTime());
}

void Rig::play(Player& player) {
    while (const auto delivery = player.down.receive(now_)) {
        player.client->receive(timeOf(player), {kServerAddress, delivery->bytes});
    }
    if (now_ >= player.nextFrame) {
        player.nextFrame = now_ + player.setup.framePeriod;
        draw(player);
    }
    while (auto item = player.client->nextNews()) {
        player.news.push_back(std::move(*item));
    }
    while (const auto datagram = player.client->nextDatagram()) {
        forward(now_, *datagram, player.passUp, player.sizesUp, player.up);
    }
}

void Rig::draw(Player& player) {
    const Time time = timeOf(player);
    if (player.beforeFrame) {
        player.beforeFrame(time);
    }
    player.client->setInput(time, game.drive, player.input);
    player.client->update(time);
    const Scene& scene = player.client->frame(time);

    std::erase_if(player.shown, [&scene](const auto& entry) { return !scene.find(entry.first); });
    scene.forEach(game.tank, [&](EntityId id, const Tank& tank) { player.shown[id] = tank; });
    scene.forEach(game.hit, [&](const Hit& hit) { player.hits.push_back(hit); });
    scene.forEach(game.ping, [&](const Ping& ping) { player.pings.push_back(ping.serial); });
    player.verdicts.insert(player.verdicts.end(), scene.actionUpdates.begin(),
                           scene.actionUpdates.end());
    player.playingActions = scene.actions.size();
    if (player.afterFrame) {
        player.afterFrame(scene);
    }
}

} // namespace syncscope::netcore::rig
