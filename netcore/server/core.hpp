#pragma once

#include "server/client_slot.hpp"
#include "server/event_log.hpp"

namespace syncscope::netcore {

/// All that a Server holds: its client slots, its tick schedule and its world history.
class Server::Core {
public:
    Core(const Game& game, ServerSetup setup, Time start, Tap* tap);

    ClientSlot& slotOf(ClientId client) {
        return slots.try_emplace(client, context, client).first->second;
    }

    ClientSlot* connected(ClientId client) {
        const auto found = slots.find(client);
        return found != slots.end() && found->second.isConnected() ? &found->second : nullptr;
    }

    template <class Visit>
    void forEachConnected(Visit visit) {
        for (auto& [client, slot] : slots) {
            if (slot.isConnected()) {
                visit(slot);
            }
        }
    }

    /// Why a client cannot join; empty if it can.
    std::string reasonToRefuse(ClientId client);
    void admit(const Address& peer, const Admission& admission);

    /// `next` is the tick that starts now, or should have.
    void keepSchedule(Tick next);
    [[nodiscard]] bool isSnapshotDue() const;
    void sendSnapshots(const WorldFrame& frame);

    void decide(const ActionRef& action, ActionPhase phase, std::string_view reason = {}) {
        slotOf(action.client).decide(now, tick, action, phase, reason);
    }

    ServerContext context;
    Acceptor acceptor;
    WorldHistory history;
    EventLog events;
    SnapshotWorld world;
    Reporter report;
    std::map<ClientId, ClientSlot> slots;
    std::map<Address, ClientSlot*> byAddress;
    std::optional<std::string> closedBecause;

    Time now; ///< The latest that the game has told.
    Tick tick;
    std::optional<Time> tickStart; ///< While a tick is under way.
    std::vector<TakenIntent> taken;
    std::vector<QueueDepth> depths;
    std::vector<Value> scratch;
    double firstToSend = 0; ///< Where among the clients the last snapshots started, from 0 to 1.
};

} // namespace syncscope::netcore
