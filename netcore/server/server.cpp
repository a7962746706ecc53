#include <syncscope/netcore/server.hpp>

#include "server/core.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::netcore {

Server::Server(const Game& game, ServerSetup setup, Time now, Tap* tap)
    : core_(std::make_unique<Core>(game, std::move(setup), now, tap)) {}

Server::~Server() = default;

void Server::receive(Time now, const Datagram& datagram) {
    Core& core = *core_;
    core.now = now;
    if (isHandshake(datagram.bytes)) {
        // A newcomer sets its clocks by the reply, so a move that is overdue comes first.
        if (!core.tickStart && now > nextTickTime()) {
            core.keepSchedule(core.tick + 1);
        }
        if (const auto admission = core.acceptor.receive(now, datagram)) {
            core.admit(datagram.peer, *admission);
        }
        return;
    }
    const auto found = core.byAddress.find(datagram.peer);
    const bool known = found != core.byAddress.end();
    if (!known || !found->second->receive(now, core.tick, datagram)) {
        ++core.context.dropped.forged;
        reportArrival(now, known ? found->second->session()->report() : core.report, Direction::Up,
                      datagram, Fate::Refused);
    }
}

std::optional<Datagram> Server::nextDatagram() {
    return core_->context.outbox.next();
}

std::optional<ServerNews> Server::nextNews() {
    auto& news = core_->context.news;
    if (news.empty()) {
        return std::nullopt;
    }
    ServerNews item = std::move(news.front());
    news.pop_front();
    return item;
}

void Server::noteSendRefused(Time now, const Address& peer) {
    Core& core = *core_;
    ++core.context.dropped.unsent;
    const auto found = core.byAddress.find(peer);
    const Reporter& report =
        found != core.byAddress.end() ? found->second->session()->report() : core.report;
    report(Notice{.time = now,
                  .tick = core.tick,
                  .topic = "send-refused",
                  .text = "The operating system refused to send a datagram.",
                  .amount = 1});
}

void Server::noteReceivesDropped(Time now, std::uint64_t total) {
    std::uint64_t& known = core_->context.dropped.unread;
    if (total > known) {
        core_->report(
            Notice{.time = now,
                   .tick = core_->tick,
                   .topic = "receive-overflow",
                   .text = "The socket's receive buffer was full, so datagrams were dropped.",
                   .amount = static_cast<double>(total - known)});
        known = total;
    }
}

void Server::control(ClientId client, EntityId entity, std::uint32_t team) {
    core_->slotOf(client).control(core_->now, core_->history.newest() + 1, entity, team);
}

void Server::kick(Time now, ClientId client, std::string_view reason) {
    core_->now = now;
    if (ClientSlot* slot = core_->connected(client)) {
        slot->disconnect(now, tick(), {std::string(reason)});
    }
}

void Server::close(Time now, std::string_view reason) {
    core_->now = now;
    core_->closedBecause = reason;
    core_->forEachConnected(
        [&](ClientSlot& slot) { slot.disconnect(now, tick(), {std::string(reason)}); });
}

void Server::requestMark(Time now, ClientId client, std::string_view text) {
    core_->now = now;
    Reporter{core_->context.tap,
             client}(Mark{.time = now, .tick = tick(), .source = MarkSource::Server, .text = text});
    if (ClientSlot* slot = core_->connected(client)) {
        slot->requestMark(tick(), text);
    }
}

bool Server::isConnected(ClientId client) const {
    return core_->connected(client) != nullptr;
}

const Dropped& Server::dropped() const {
    return core_->context.dropped;
}

Time Server::nextTickTime() const {
    return core_->context.timeOf(core_->tick + 1);
}

Tick Server::tick() const {
    return core_->tick;
}

std::span<const TakenIntent> Server::beginTick(Time now) {
    Core& core = *core_;
    if (core.tickStart) {
        throw Error("beginTick was called again before endTick");
    }
    core.now = now;
    core.tickStart = now;
    ++core.tick;
    core.keepSchedule(core.tick);
    core.taken.clear();
    core.taken.reserve(core.slots.size() * 4);
    core.depths.clear();
    core.forEachConnected([&](ClientSlot& slot) {
        core.depths.push_back(
            {slot.session()->report().client, slot.takeIntents(now, core.tick, core.taken)});
    });
    return core.taken;
}

std::span<Value> Server::scratchRow(std::size_t width) {
    return Row(core_->scratch).first(width);
}

void Server::stepObject(const TakenIntent& intent, std::uint16_t kind,
                        std::span<const Binding> bindings, void* state) {
    if (intent.source == IntentSource::Late) {
        return;
    }
    Core& core = *core_;
    const Row values = scratchRow(intent.values.size());
    if (values.data() != intent.values.data()) {
        std::ranges::copy(intent.values, values.begin());
    }
    core.context.model.intent().snap(values);
    ClientSlot& slot = core.slotOf(intent.client);
    const ConstRow sent = slot.sentIntent().empty() ? values : slot.sentIntent();
    if (slot.own().step(core.tick, kind, bindings, state, values, sent)) {
        core.history.markTeleported(intent.entity);
    }
}

void Server::confirm(const ActionRef& action) {
    core_->decide(action, ActionPhase::Confirmed);
}

void Server::refuse(const ActionRef& action, std::string_view reason) {
    core_->decide(action, ActionPhase::Refused, reason);
}

void Server::interrupt(const ActionRef& action, std::string_view reason) {
    core_->decide(action, ActionPhase::Interrupted, reason);
}

void Server::finish(const ActionRef& action) {
    core_->decide(action, ActionPhase::Ended);
}

void Server::explain(EntityId entity, std::string_view reason, EntityId source) {
    core_->forEachConnected([&](ClientSlot& slot) {
        if (slot.entity() == entity) {
            slot.own().explain(reason, source);
        }
    });
}

void Server::emitRow(std::uint16_t type, std::span<const Value> row, const Audience& audience,
                     const std::optional<ActionRef>& cause) {
    core_->events.add(type, row, audience, cause);
}

std::span<Value> Server::publishRow(std::uint16_t kind, EntityId id, const Exposure& exposure) {
    return core_->history.stage(kind, id, exposure);
}

void Server::endTick(Time now) {
    Core& core = *core_;
    if (!core.tickStart) {
        throw Error("endTick was called without beginTick");
    }
    core.now = now;
    const Tick tick = core.tick;
    const WorldFrame& frame = core.history.commit();
    core.world.publish(tick, frame.rows, frame.values);
    core.forEachConnected([&](ClientSlot& slot) { slot.settle(now, tick, frame); });
    core.report(ServerState{.time = now, .tick = tick, .rows = frame.rows, .values = frame.values});

    core.events.flush(now, tick, [&](const Event& event, const Audience& audience, Epoch epoch) {
        Reporter{core.context.tap, kNoClient, epoch}(event);
        core.forEachConnected([&](ClientSlot& slot) { slot.offer(event, audience, epoch, frame); });
    });
    core.forEachConnected([&](ClientSlot& slot) { slot.checkHealth(now, tick); });
    if (core.isSnapshotDue()) {
        core.sendSnapshots(frame);
    }
    for (auto& [client, slot] : core.slots) {
        slot.releaseEndedEpochs();
    }
    core.report(TickTiming{.time = *core.tickStart,
                           .tick = tick,
                           .duration = now - *core.tickStart,
                           .queues = core.depths});
    core.tickStart.reset();
}

} // namespace syncscope::netcore
