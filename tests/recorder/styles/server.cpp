#include "recorder/styles/server.hpp"

#include <cmath>
#include <numbers>

namespace syncscope::styles {

Server::Server(const Setup& setup, FaultInjector& injector, Side side, std::span<Route> routes,
               std::uint64_t seed)
    : setup_(setup), net_(setup.netcode), injector_(injector), side_(std::move(side)),
      routes_(routes), random_(seed), judge_(net_, injector, side_, random_.next()) {
    side_.advanceTo({});
    for (std::size_t player = 0; player < kPlayers; ++player) {
        peers_.push_back({.encoder = {net_, injector, player}});
        world_.skiffs[player] = {.east = 900 * static_cast<float>(player + 1), .north = 300};
        connect(player);
    }
    lastPlaced_ = world_.skiffs;
    judge_.remember({}, world_.skiffs);
}

void Server::connect(std::size_t player) {
    peers_[player].nextPacket = {net_.firstNumber};
    if (side_.isOnFirstMap()) {
        side_.record(Connection{.client = clientOfPlayer(player), .tick = tick_});
    } else {
        peers_[player].nextPacket = routes_[player].down.lastSequence.value_or(PacketSeq());
    }
    const std::array all{skiffId(0), skiffId(1), skiffId(2)};
    side_.record(Control{.client = clientOfPlayer(player),
                         .fromTick = tick_,
                         .entities = net_.style == Style::Rollback
                                         ? std::span<const EntityId>(all)
                                         : std::span(all).subspan(player, 1)});
}

void Server::disconnect(Micros now, std::size_t player) {
    side_.advanceTo(now);
    side_.record(Connection{
        .client = clientOfPlayer(player), .change = ConnectionChange::Disconnected, .tick = tick_});
    Peer fresh{.encoder = {net_, injector_, player}};
    if (injector_.strikes(FaultId::BaselineKept, player)) {
        fresh.encoder = peers_[player].encoder;
    }
    if (injector_.takesEffect(FaultId::NumberKept, player)) {
        fresh.ignoredUpTo = peers_[player].lastRun;
    }
    if (injector_.takesEffect(FaultId::AckKept, player)) {
        fresh.oldAck = peers_[player].lastRun;
    }
    peers_[player] = std::move(fresh);
    away_ = player;
}

void Server::reconnect(Micros now, std::size_t player) {
    side_.advanceTo(now);
    side_.noteRejoin(clientOfPlayer(player));
    away_.reset();
    connect(player);
}

Micros Server::nextTickTime() const {
    const Micros sinceStart = fromSeconds(static_cast<double>(tick_.value) / net_.tickRate);
    return side_.clock().trueTimeOf(side_.clock().read({}) + sinceStart);
}

Micros Server::nextWake() const {
    Micros next = nextTickTime();
    for (const Route& route : routes_) {
        next = std::min(next, route.up.link.nextArrival().value_or(next));
    }
    return std::max(next, busyUntil_);
}

void Server::wake(Micros now) {
    side_.advanceTo(now);
    for (std::size_t player = 0; player < kPlayers; ++player) {
        while (const auto delivery = routes_[player].up.receive(now)) {
            if (player != away_ &&
                delivery->message.header.epoch == side_.epochOf(clientOfPlayer(player))) {
                receive(player, delivery->message);
            }
        }
    }
    if (now >= nextTickTime()) {
        runTick(now);
    }
}

void Server::runTick(Micros now) {
    const auto onceIn = [&](double seconds) {
        return random_.chance(1 / (seconds * net_.tickRate));
    };
    std::vector<QueueDepth> queues;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        runInputsOfTick(player);
        if (player != away_) {
            queues.push_back(
                {clientOfPlayer(player), static_cast<std::uint32_t>(peers_[player].queue.size())});
        }
    }
    for (std::size_t player = 0; player < kPlayers; ++player) {
        if (!setup_.trouble.hits || !peers_[player].lastRun) {
            continue;
        }
        if (world_.skiffs[player].hull <= 0 || onceIn(20)) {
            teleport(player, world_.skiffs[player].hull <= 0);
        } else if (onceIn(2.5)) {
            knockBack(player);
        }
    }
    world_.bargeEast = bargeEastAt(static_cast<double>(tick_.value) / net_.tickRate);
    for (std::size_t beacon = 0; beacon < kBeacons; ++beacon) {
        if (tick_ >= beaconsDue_[beacon]) {
            world_.beaconCharges[beacon] += 1 + static_cast<int>(random_.below(9));
            beaconsChanged_[beacon] = tick_;
            beaconsDue_[beacon] = tick_ + std::llround(random_.between(2.5, 5) * net_.tickRate);
        }
    }

    const Batch batch = batchOf(world_, lastWorld_);
    side_.record(ServerState{.tick = tick_, .rows = batch.rows, .values = batch.values});
    if (tick_.value % net_.ticksPerSnapshot == 0) {
        for (std::size_t player = 0; player < kPlayers; ++player) {
            if (player != away_) {
                sendSnapshot(now, player);
            }
        }
    }
    const bool hitch = setup_.trouble.hitches && onceIn(25);
    const Micros work =
        fromSeconds(hitch ? random_.between(0.08, 0.2) : random_.between(2e-4, 6e-4));
    side_.record(TickTiming{.tick = tick_, .duration = work, .queues = queues});
    busyUntil_ = now + work;
    lastWorld_ = world_;
    judge_.remember(tick_, world_.skiffs);
    injector_.setServerTick(++tick_);
}

void Server::sendSnapshot(Micros now, std::size_t player) {
    Peer& peer = peers_[player];
    SnapshotMessage message = peer.encoder.encode(tick_, world_);
    if (injector_.strikes(FaultId::ChangeBetweenSends, player)) {
        std::erase_if(message.changes, [&](const SlotChange& change) {
            return change.slot >= kFirstBeaconSlot &&
                   beaconsChanged_[change.slot - kFirstBeaconSlot].value % net_.ticksPerSnapshot !=
                       0;
        });
    }
    message.header.epoch = side_.epochOf(clientOfPlayer(player));
    message.header.sequence = ++peer.nextPacket;
    message.header.acks = peer.window;
    if (setup_.trouble.bulk && tick_ >= setup_.from && random_.chance(0.25)) {
        message.header.bytes += 700 + static_cast<std::uint32_t>(random_.below(600));
    }
    message.lastRun = std::max(peer.lastRun, peer.oldAck);
    if (!peer.received.empty()) {
        message.lastReceived = *peer.received.rbegin();
    }
    if (message.lastReceived > message.lastRun &&
        injector_.takesEffect(FaultId::AcksReceived, player)) {
        message.lastRun = message.lastReceived;
    }
    if (message.lastRun && injector_.takesEffect(FaultId::AckOneLow, player)) {
        message.lastRun = *message.lastRun - 1;
    }
    if (peer.echoOffset) {
        message.echo = side_.now() + *peer.echoOffset;
    }
    std::ranges::transform(peers_, message.controls.begin(), &Peer::lastControls);
    message.knocks = peer.knocks;
    message.results = peer.results;

    recordSnapshot(side_, player, message, SnapshotOutcome::Sent, side_.hashOf(message.meant));
    recordPacket(side_, player, message, Fate::Sent);
    routes_[player].send(now, std::move(message));
}

void Server::knockBack(std::size_t player) {
    Skiff& skiff = world_.skiffs[player];
    const double angle = random_.between(0, 2 * std::numbers::pi);
    const double speed = random_.between(150, 700);
    const Impulse knock{static_cast<float>(speed * std::cos(angle)),
                        static_cast<float>(speed * std::sin(angle))};
    skiff.hull = std::max(0, skiff.hull - 20 - static_cast<int>(random_.below(25)));
    if (net_.style == Style::Owned) {
        peers_[player].knocks.east += knock.east;
        peers_[player].knocks.north += knock.north;
        recordInfluence(player, {Hull}, "mine");
        if (injector_.takesEffect(FaultId::TakeoverFromStale, player)) {
            skiff.east = lastPlaced_[player].east;
            skiff.north = lastPlaced_[player].north;
            peers_[player].takenOverUntil = tick_ + std::llround(0.25 * net_.tickRate);
        }
        return;
    }
    skiff.speedEast += knock.east;
    skiff.speedNorth += knock.north;
    skiff = net_.rounding == Rounding::EachStep ? rounded(skiff) : skiff;
    recordInfluence(player, {SpeedEast, SpeedNorth, Hull}, "mine");
}

void Server::teleport(std::size_t player, bool respawn) {
    constexpr float kShortestJump = 900;
    Skiff& skiff = world_.skiffs[player];
    const Skiff before = skiff;
    while (distanceBetween(skiff, before) < kShortestJump) {
        skiff.east = std::round(static_cast<float>(random_.between(100, kPondEast - 100)));
        skiff.north = std::round(static_cast<float>(random_.between(100, kPondNorth - 100)));
    }
    ++skiff.warps;
    lastPlaced_[player] = skiff;
    const double jump = distanceBetween(skiff, before);
    constexpr std::uint16_t kWarps = Hull + 1;
    if (respawn) {
        skiff = {.east = skiff.east, .north = skiff.north, .warps = skiff.warps};
        recordInfluence(player,
                        {East, North, SpeedEast, SpeedNorth, Heading, BoostWaitMs, Hull, kWarps},
                        "respawn", jump);
    } else {
        recordInfluence(player, {East, North, kWarps}, "whirlpool", jump);
    }
}

void Server::recordInfluence(std::size_t player, std::initializer_list<std::uint16_t> fields,
                             std::string_view reason, std::optional<double> distance,
                             EntityId source) {
    side_.record(Influence{.tick = tick_,
                           .entity = skiffId(player),
                           .fields = {fields.begin(), fields.size()},
                           .distance = distance,
                           .source = source,
                           .reason = reason});
}

} // namespace syncscope::styles
