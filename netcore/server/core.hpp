#pragma once

#include "server/event_log.hpp"
#include "server/seat.hpp"

namespace syncscope::netcore {

/// All that a Server holds: its seats, its schedule and its worlds.
class Server::Core {
public:
    Core(const Game& game, ServerSetup setup, Time start, Tap* tap);

    Seat& seatOf(ClientId client) {
        return seats.try_emplace(client, context, client).first->second;
    }

    Seat* connected(ClientId client) {
        const auto found = seats.find(client);
        return found != seats.end() && found->second.isConnected() ? &found->second : nullptr;
    }

    template <class Visit>
    void forEachConnected(Visit visit) {
        for (auto& [client, seat] : seats) {
            if (seat.isConnected()) {
                visit(seat);
            }
        }
    }

    /// Why there is no place for a client; empty if there is one.
    std::string obstacleFor(ClientId client);
    void admit(const Address& peer, const Admission& admission);

    /// `next` is the tick that starts now, or should have.
    void keepSchedule(Tick next);
    [[nodiscard]] bool isSnapshotDue() const;

    void decide(const ActionRef& action, ActionPhase phase, std::string_view reason = {}) {
        seatOf(action.client).decide(now, tick, action, phase, reason);
    }

    ServerContext context;
    Gate gate;
    History history;
    EventLog events;
    SnapshotWorld world;
    Reporter report;
    std::map<ClientId, Seat> seats;
    std::map<Address, Seat*> byAddress;
    std::optional<std::string> closedBecause;

    Time now; ///< The latest that the game has told.
    Tick tick;
    std::optional<Time> tickStart; ///< While a tick is under way.
    std::vector<TakenIntent> taken;
    std::vector<QueueDepth> depths;
    std::vector<Value> scratch;
};

} // namespace syncscope::netcore
