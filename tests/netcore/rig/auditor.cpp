#include "netcore/rig/auditor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::netcore::rig {
namespace {

/// Equal but for the rounding to their steps.
bool agree(Tank seen, const Tank& truth) {
    const double halfStep = kPositionStep * 0.5001;
    const bool near = std::abs(seen.x - truth.x) <= halfStep &&
                      std::abs(seen.y - truth.y) <= halfStep &&
                      std::abs(std::remainder(seen.heading - truth.heading, 360.0)) <= 0.5001;
    seen.x = truth.x;
    seen.y = truth.y;
    seen.heading = truth.heading;
    return near && seen == truth;
}

} // namespace

void Auditor::SideTap::record(const Record& record) noexcept {
    std::visit([this](const auto& each) { auditor.check(each, isServer); }, record);
}

void Auditor::require(bool holds, ClientId client, const char* invariant) {
    if (!holds && fault_.empty()) {
        fault_ = fmt::format("client {}, tick {}: it does not hold that {}", client.value,
                             worlds_.size() - 1, invariant);
    }
}

Sight Auditor::sightOf(const Body& body, std::uint32_t team) {
    return (body.exposure.seenBy >> team & 1) != 0 ? Sight::Full : body.exposure.unseen;
}

void Auditor::noteWorld(const std::map<EntityId, Body>& world) {
    worlds_.emplace_back(world.begin(), world.end());
}

void Auditor::expectPing(ClientId client, std::int64_t serial) {
    ledgers_[{client, epochs_[client]}].owedPings.push_back(serial);
}

const Body* Auditor::bodyAt(Tick tick, EntityId id) const {
    const auto& world = worlds_.at(tick.value);
    const auto found = std::ranges::lower_bound(world, id, {}, &std::pair<EntityId, Body>::first);
    return found != world.end() && found->first == id ? &found->second : nullptr;
}

Tank Auditor::asSeenBy(ClientId client, EntityId id, const Body& body) const {
    Tank tank = body.tank;
    tank.secret = 0;
    tank.ammo = id.value == client.value ? tank.ammo : 0;
    tank.plan = body.exposure.team == teams_.at(client) ? tank.plan : 0;
    return tank;
}

void Auditor::check(const Connection& record, bool onServer) {
    if (record.change == ConnectionChange::Disconnected) {
        // A client that has yet to hear of an epoch may start another.
        const bool unheard = ledgers_[{record.client, record.epoch}].lastApplied == Tick{};
        require(excused_.contains({record.client, record.epoch}) || unheard, record.client,
                "no connection ends in an outage under 15 s");
    } else if (onServer) {
        require(record.epoch > epochs_[record.client], record.client, "each epoch is new");
        epochs_[record.client] = record.epoch;
    }
}

void Auditor::check(const Packet& record, bool /*onServer*/) {
    if (record.fate != Fate::Sent) {
        return;
    }
    double bits = 0;
    for (const Cost& cost : record.costs) {
        bits += cost.bits;
    }
    require(bits == record.bytes * 8.0, record.client, "a packet's costs add up to its bytes");
    require(record.bytes <= kMaxDatagramBytes + 28, record.client, "a datagram fits 1,200 bytes");
}

void Auditor::check(const Snapshot& record, bool onServer) {
    Ledger& ledger = ledgers_[{record.client, record.epoch}];
    const auto packet = static_cast<std::size_t>(record.packet->value);
    if (onServer) {
        ledger.viewHashes.resize(packet + 1);
        ledger.viewHashes[packet] = record.viewHash;
        return;
    }
    require(record.outcome != SnapshotOutcome::Undecodable, record.client,
            "every snapshot decodes");
    if (record.outcome == SnapshotOutcome::Applied) {
        require(record.viewHash == ledger.viewHashes.at(packet), record.client,
                "both sides hash a view alike");
        require(record.tick >= ledger.lastApplied, record.client,
                "no snapshot is applied over a newer one");
        require(record.full || ledger.lastApplied != Tick{}, record.client,
                "an epoch starts with full state");
        ledger.lastApplied = record.tick;
    }
}

void Auditor::check(const ReceivedState& record, bool /*onServer*/) {
    const std::size_t width = game_.tank.bindings.size();
    for (std::size_t index = 0; index < record.rows.size(); ++index) {
        const EntityRow& row = record.rows[index];
        if ((row.flags & EntityRow::kRemoved) != 0) {
            continue;
        }
        const Body* body = bodyAt(record.tick - row.age, row.id);
        require(body != nullptr, record.client, "a client holds only entities that existed");
        if (body != nullptr) {
            require(sightOf(*body, teams_.at(record.client)) != Sight::Hidden, record.client,
                    "nothing hidden by fog reaches a client");
            require(agree(game_.tank.read(record.values.subspan(index * width, width)),
                          asSeenBy(record.client, row.id, *body)),
                    record.client,
                    "a client decodes what the server had, less what it may not see");
            ++statesChecked_;
        }
    }
}

void Auditor::check(const IntentApplied& record, bool /*onServer*/) {
    require(record.verdict != Verdict::Flagged, record.client, "an honest client is not flagged");
    if (record.source != IntentSource::Late) {
        Tick& lastMoved = ledgers_[{record.client, record.epoch}].lastMoved;
        require(record.tick > lastMoved, record.client, "a client moves once a tick");
        lastMoved = record.tick;
    }
}

void Auditor::check(const Frame& record, bool /*onServer*/) {
    double& last = ledgers_[{record.client, record.epoch}].lastRenderTick;
    require(*record.renderTick >= last, record.client, "the render time never runs back");
    last = *record.renderTick;
}

void Auditor::check(const Event& record, bool onServer) {
    if (onServer || record.type != game_.ping.index) {
        return;
    }
    auto& owed = ledgers_[{record.client, record.epoch}].owedPings;
    const bool next = !owed.empty() && owed.front() == game_.ping.read(record.values).serial;
    require(next, record.client, "each event comes once, in order, and not out of the fog");
    if (next) {
        owed.pop_front();
        ++eventsChecked_;
    }
}

void Auditor::check(const Action& record, bool onServer) {
    Ledger& ledger = ledgers_[{record.client, record.epoch}];
    if (record.phase == ActionPhase::Started && onServer) {
        require(ledger.run.insert(record.id).second, record.client, "an action runs only once");
    } else if (record.phase == ActionPhase::Started) {
        ledger.verdictsOwed[record.id] = 1;
    } else if (!onServer &&
               (record.phase == ActionPhase::Confirmed || record.phase == ActionPhase::Refused)) {
        require(--ledger.verdictsOwed[record.id] == 0, record.client, "an action has one verdict");
        ++actionsChecked_;
    }
}

void Auditor::checkSettled(const Player& player) {
    const ClientId client = player.id();
    const Ledger& ledger = ledgers_[{client, epochs_[client]}];
    require(player.client->state() == ClientState::Connected, client, "all end up connected");
    require(ledger.owedPings.empty(), client, "no event is lost");
    require(std::ranges::all_of(ledger.verdictsOwed, [](auto owed) { return owed.second == 0; }),
            client, "no action vanishes");
    require(player.playingActions == 0, client, "no animation outlives its action");

    std::size_t visible = 0;
    for (const auto& [id, body] : worlds_.back()) {
        if (sightOf(body, teams_.at(client)) != Sight::Hidden) {
            ++visible;
            const auto shown = player.shown.find(id);
            require(shown != player.shown.end() && agree(shown->second, asSeenBy(client, id, body)),
                    client, "the screen converges on the server's world");
        }
    }
    require(player.shown.size() == visible, client, "nothing stale stays on the screen");
}

} // namespace syncscope::netcore::rig
