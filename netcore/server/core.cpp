#include "server/core.hpp"

#include <cmath>
#include <numbers>

namespace syncscope::netcore {
namespace {

/// How long clients get to follow a moved schedule, beyond the length of the move.
constexpr Micros kScheduleGrace = std::chrono::seconds(30);

ServerContext makeContext(const Game& game, ServerSetup setup, Time now, Tap* tap) {
    GameModel model(game);
    validate(setup.settings, game.description());
    setup.entropy = resolveEntropy(setup.entropy);
    SnapshotFormat format = snapshotFormat(game.description(), setup.settings.session);
    format.requireRoom(kSnapshotRoomBytes);
    return {std::move(model), std::move(setup), std::move(format), tap, now, now};
}

} // namespace

Server::Core::Core(const Game& game, ServerSetup setup, Time start, Tap* tap)
    : context(makeContext(game, std::move(setup), start, tap)),
      acceptor(context, start, [this](ClientId client) { return reasonToRefuse(client); }),
      history(context.model, context.settings().history),
      events(context.model, context.settings().session.savings.eventMerging), world(context.format),
      report{tap}, now(start), scratch(kMaxSlots) {}

std::string Server::Core::reasonToRefuse(ClientId client) {
    if (closedBecause) {
        return "the server has closed: " + *closedBecause;
    }
    std::size_t others = 0;
    forEachConnected([&others](const ClientSlot&) { ++others; });
    others -= connected(client) != nullptr ? 1 : 0;
    return others < context.settings().maxClients ? "" : "the server is full";
}

void Server::Core::admit(const Address& peer, const Admission& admission) {
    ClientSlot& slot = slotOf(admission.grant.client);
    if (const auto other = byAddress.find(peer);
        other != byAddress.end() && other->second != &slot) {
        other->second->disconnect(now, tick, {"another client connected from the same address"});
    }
    std::erase_if(byAddress, [&slot](const auto& entry) { return entry.second == &slot; });
    byAddress[peer] = &slot;
    slot.connect(now, tick, peer, admission);
}

void Server::Core::keepSchedule(Tick next) {
    const Micros late = now - context.timeOf(next);
    if (std::chrono::abs(late) <= context.settings().maxCatchUp) {
        return;
    }
    context.tickZero += late;
    context.resyncUntil = now + std::chrono::abs(late) + kScheduleGrace;
    report(Notice{.time = now,
                  .tick = next,
                  .topic = "schedule-moved",
                  .text = "The server was too far from its tick schedule to catch up, so it moved "
                          "the schedule.",
                  .amount = toMillis(late)});
}

void Server::Core::sendSnapshots(const WorldFrame& frame) {
    // A full socket refuses the last datagrams of a tick, so each tick starts with another client.
    // Steps of the golden ratio spread the starts evenly, and keep successive ones far apart.
    firstToSend = std::fmod(firstToSend + std::numbers::phi, 1);
    std::size_t clients = 0;
    forEachConnected([&clients](const ClientSlot&) { ++clients; });
    const auto first = static_cast<std::size_t>(firstToSend * static_cast<double>(clients));

    const std::size_t earlier = context.outbox.waiting();
    std::size_t skipped = 0;
    std::size_t index = 0;
    forEachConnected([&](ClientSlot& slot) {
        skipped = index++ == first ? context.outbox.waiting() : skipped;
        slot.sendSnapshot(now, frame, world);
    });
    context.outbox.moveToBack(earlier, skipped);
}

bool Server::Core::isSnapshotDue() const {
    const double tickRate = context.model.tickRate();
    const double rate = rateOr(context.settings().session.snapshotRate, tickRate);
    const auto count = [&](Tick upTo) {
        return std::floor(static_cast<double>(upTo.value) * rate / tickRate + 1e-6);
    };
    return count(tick) != count(tick - 1);
}

} // namespace syncscope::netcore
