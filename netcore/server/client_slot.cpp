#include "server/client_slot.hpp"

#include "server/distance_priority.hpp"

#include <fmt/format.h>

namespace syncscope::netcore {

ClientSlot::ClientSlot(ServerContext& context, ClientId client)
    : context_(context), report_{context.tap, client}, own_(context.model) {
    pendingActions_.reserve(8);
}

void ClientSlot::control(Time now, Tick fromTick, EntityId entity, std::uint32_t team) {
    team_ = team;
    if (entity != own_.id()) {
        own_.assign(entity);
        if (isConnected()) {
            reportControl(now, fromTick);
        }
    }
}

void ClientSlot::reportControl(Time now, Tick fromTick) const {
    const EntityId id = own_.id();
    report_(Control{
        .time = now, .fromTick = fromTick, .entities = std::span(&id, id == kNoEntity ? 0 : 1)});
}

void ClientSlot::connect(Time now, Tick tick, const Address& peer, const Admission& admission) {
    constexpr std::string_view kReplaced = "replaced by a newer connection";
    if (isConnected() && session_->peer() == peer) {
        end(now, tick, kReplaced);
    }
    disconnect(now, tick, {std::string(kReplaced)});

    report_.epoch = admission.epoch;
    playerName_ = admission.grant.playerName;
    session_ = std::make_unique<Session>(
        now, report_, Direction::Down, peer, admission.keys, context_.outbox,
        PathHints{admission.roundTrip, context_.snapshotInterval()});
    links_ = std::make_unique<Links>(context_, *session_, now, tick, admission.roundTrip);
    report_(
        Connection{.time = now, .tick = tick, .playerName = playerName_, .address = peer.text()});
    if (own_.id() != kNoEntity) {
        reportControl(now, tick + 1);
    }
    context_.tell({ServerNews::What::Connected, report_.client, playerName_});
}

void ClientSlot::disconnect(Time now, Tick tick, const DisconnectMessage& message) {
    if (isConnected()) {
        session_->sendDisconnect(now, message);
        end(now, tick, message.reason);
    }
}

void ClientSlot::end(Time now, Tick tick, std::string_view reason) {
    for (PendingAction& pending : pendingActions_) {
        pending.record.time = now;
        report_(pending.record);
    }
    pendingActions_.clear();
    session_->close();
    retired_.push_back(std::move(links_));
    lastIntent_.reset();
    sentIntent_ = {};
    own_.forget();
    report_(Connection{.time = now,
                       .change = ConnectionChange::Disconnected,
                       .tick = tick,
                       .playerName = playerName_,
                       .address = session_->peer().text(),
                       .reason = reason});
    context_.tell({ServerNews::What::Disconnected, report_.client, std::string(reason)});
}

void ClientSlot::releaseEndedEpochs() {
    retired_.clear();
}

bool ClientSlot::receive(Time now, Tick tick, const Datagram& datagram) {
    auto packet = session_->open(now, datagram);
    if (!packet) {
        return false;
    }
    if (packet->record.fate != Fate::Accepted) {
        context_.dropped.replayed += isConnected() ? 1 : 0;
        session_->settle(*packet);
    } else if (packet->record.purpose == Purpose::Disconnect) {
        session_->settle(*packet);
        end(now, tick, Session::readDisconnect(*packet).reason);
    } else if (const auto reason = links_->up.receive(*packet, tick, own_.id())) {
        disconnect(now, tick, {*reason});
    }
    return true;
}

void ClientSlot::checkHealth(Time now, Tick tick) {
    const ServerSettings& settings = context_.settings();
    if (now - session_->lastHeard() > settings.session.timeout) {
        disconnect(now, tick,
                   {fmt::format("timed out: nothing came from the client for {:g} s",
                                toSeconds(settings.session.timeout)),
                    true});
    } else if (links_->down.waitingMessages() > settings.maxQueuedEvents) {
        disconnect(now, tick,
                   {fmt::format("the event queue overflowed: more than {} were waiting",
                                settings.maxQueuedEvents),
                    true});
    }
}

IntentApplied ClientSlot::recordOf(Time now, Tick tick, const DueInput& due) {
    IntentApplied record{.time = now, .tick = tick, .source = due.source};
    // Before the client's first intent, the idle one runs and uses up no number.
    if (const auto& origin = links_->up.origin(); origin && due.tick >= origin->firstTick) {
        record.sequence = origin->sequenceAt(due.tick);
        if (due.repeats) {
            record.repeated = origin->sequenceAt(*due.repeats);
        }
    }
    if (due.queued != nullptr) {
        record.arrival = due.queued->arrival;
        record.reason = due.queued->flag;
    }
    if (record.reason.empty()) {
        record.reason = links_->up.takePendingFlag();
    }
    record.verdict = record.reason.empty() ? Verdict::Accepted : Verdict::Flagged;
    return record;
}

ActionRef ClientSlot::startAction(Time now, Tick tick, const DueInput& due,
                                  const IntentApplied& record) {
    const ActionStart& start = *due.queued->action;
    const ActionRef action{.client = report_.client,
                           .epoch = report_.epoch,
                           .id = start.id,
                           .intent = *record.sequence,
                           .tick = tick,
                           .viewTick = start.viewTick(due.tick),
                           .name = context_.model.actionName(due.values)};
    pendingActions_.push_back({action, record});
    announce(now, tick, action, ActionPhase::Started, {});
    return action;
}

std::uint32_t ClientSlot::takeIntents(Time now, Tick tick, std::vector<TakenIntent>& taken) {
    const std::int64_t timeout = context_.model.wholeTicksIn(context_.settings().maxActionDelay);
    for (const DueInput& due : links_->up.queue().takeNext()) {
        const IntentApplied record = recordOf(now, tick, due);
        TakenIntent intent{report_.client, own_.id(), due.source, due.values};
        if (due.queued == nullptr || !due.queued->action) {
            report_(record);
        } else if (const ActionRef action = startAction(now, tick, due, record);
                   tick - due.tick > timeout) {
            decide(now, tick, action, ActionPhase::Refused, "too late");
        } else {
            intent.action = action;
        }

        if (due.source != IntentSource::Late) {
            lastIntent_ = record.sequence;
            sentIntent_ = due.values;
        }
        if (due.source != IntentSource::Late || intent.action) {
            taken.push_back(intent);
        }
    }
    return links_->up.queue().waiting();
}

void ClientSlot::announce(Time now, Tick tick, const ActionRef& action, ActionPhase phase,
                          std::string_view reason) {
    Reporter{report_.tap, report_.client, action.epoch}(Action{.time = now,
                                                               .id = action.id,
                                                               .phase = phase,
                                                               .intent = action.intent,
                                                               .tick = tick,
                                                               .entity = own_.id(),
                                                               .name = action.name,
                                                               .reason = reason});
    if (phase != ActionPhase::Started && isConnected() && action.epoch == report_.epoch) {
        links_->down.pushVerdict(action.id, phase, tick, reason);
    }
}

void ClientSlot::decide(Time now, Tick tick, const ActionRef& action, ActionPhase phase,
                        std::string_view reason) {
    const auto first =
        std::ranges::find_if(pendingActions_, [&action](const PendingAction& pending) {
            return pending.action.id == action.id && pending.action.epoch == action.epoch;
        });
    if (first != pendingActions_.end()) {
        IntentApplied record = first->record;
        pendingActions_.erase(first);
        record.time = now;
        if (phase == ActionPhase::Refused && record.verdict == Verdict::Accepted) {
            record.verdict = Verdict::Refused;
            record.reason = reason;
        }
        if (phase == ActionPhase::Refused && record.source == IntentSource::Own) {
            own_.noteRefusal();
        }
        report_(record);
        if (phase == ActionPhase::Interrupted || phase == ActionPhase::Ended) {
            announce(now, tick, action, ActionPhase::Confirmed, {});
        }
    }
    announce(now, tick, action, phase, reason);
}

void ClientSlot::settle(Time now, Tick tick, const WorldFrame& frame) {
    while (!pendingActions_.empty()) {
        const ActionRef action = pendingActions_.front().action;
        decide(now, tick, action, ActionPhase::Confirmed, {});
    }
    if (const auto index = frame.findAlive(own_.id())) {
        const EntityRow& row = frame.rows[*index];
        links_->up.validator().noteState(
            tick, row.kind, own_.settle(now, tick, row, frame.valuesOf(*index), report_));
    } else {
        own_.forget();
    }
}

Sight ClientSlot::sightOf(const WorldFrame& frame, std::size_t index) const {
    const EntityId id = frame.rows[index].id;
    if (id == own_.id() || !context_.settings().session.savings.interest) {
        return Sight::Full;
    }
    if (context_.setup.sight) {
        return context_.setup.sight(report_.client, id);
    }
    const Exposure& exposure = frame.places[index].exposure;
    const std::uint64_t needed = team_ && *team_ < 64 ? std::uint64_t{1} << *team_ : UINT64_MAX;
    return (exposure.seenBy & needed) == needed ? Sight::Full : exposure.unseen;
}

void ClientSlot::offer(const Event& event, const Audience& audience, Epoch actionEpoch,
                       const WorldFrame& frame) {
    if ((audience.client != kNoClient && audience.client != report_.client) ||
        (audience.team && audience.team != team_)) {
        return;
    }
    if (audience.about != kNoEntity) {
        const auto index = frame.find(audience.about);
        if (!index || sightOf(frame, *index) == Sight::Hidden) {
            return;
        }
    }
    links_->down.pushEvent(event,
                           event.actionClient == report_.client && actionEpoch == report_.epoch);
}

void ClientSlot::sendSnapshot(Time now, const WorldFrame& frame, const SnapshotWorld& world) {
    if (!links_->down.maySendSnapshot(now)) {
        links_->down.keepAlive(now, world.tick());
        return;
    }
    visible_.clear();
    visible_.reserve(frame.rows.capacity());
    std::uint32_t inWorld = 0;
    for (std::size_t index = 0; index < frame.rows.size(); ++index) {
        if (!frame.isAlive(index)) {
            continue;
        }
        const Exposure& exposure = frame.places[index].exposure;
        if (frame.rows[index].id == own_.id()) {
            visible_.push_back({inWorld, Access::Owner, Pace::Controlled, exposure.priority});
        } else if (const Sight sight = sightOf(frame, index); sight != Sight::Hidden) {
            visible_.push_back({inWorld, team_ == exposure.team ? Access::Team : Access::Everyone,
                                sight == Sight::Full ? Pace::EveryTick : Pace::LowRate,
                                exposure.priority});
        }
        ++inWorld;
    }
    if (session_->rate().limit()) {
        favourNearEntities(context_.model, frame, own_.id(), world, visible_);
    }
    links_->down.sendSnapshot(now, world, visible_, own_.id(), lastIntent_);
}

} // namespace syncscope::netcore
