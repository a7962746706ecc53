#pragma once

#include "server/acceptor.hpp"
#include "server/controlled_entity.hpp"
#include "server/uplink.hpp"
#include "server/world_history.hpp"

namespace syncscope::netcore {

/// The server's state for one client, kept across reconnects (each connection is an *epoch*).
class ClientSlot {
public:
    ClientSlot(ServerContext& context, ClientId client);

    [[nodiscard]] bool isConnected() const { return session_ && !session_->isClosed(); }
    /// Of the latest epoch, even if that is over.
    [[nodiscard]] const Session* session() const { return session_.get(); }
    [[nodiscard]] EntityId entity() const { return own_.id(); }
    [[nodiscard]] ControlledEntity& own() { return own_; }

    void control(Time now, Tick fromTick, EntityId entity, std::uint32_t team);
    /// `tick` is the server's latest, in which this epoch has no part.
    void connect(Time now, Tick tick, const Address& peer, const Admission& admission);
    /// Ends the epoch, if one is under way, and tells the client.
    void disconnect(Time now, Tick tick, const DisconnectMessage& message);
    /// Returns false if the datagram is not of this client's latest epoch.
    bool receive(Time now, Tick tick, const Datagram& datagram);

    // The rest is only for a connected client.

    /// Adds this tick's intents, and returns how many still wait.
    std::uint32_t takeIntents(Time now, Tick tick, std::vector<TakenIntent>& taken);
    /// What the client predicted this tick with.
    [[nodiscard]] ConstRow sentIntent() const { return sentIntent_; }
    void decide(Time now, Tick tick, const ActionRef& action, ActionPhase phase,
                std::string_view reason);
    [[nodiscard]] Micros plausibleViewAge() const {
        return links_->up.validator().plausibleViewAge();
    }
    void requestMark(Tick tick, std::string_view text) { links_->down.pushMark(tick, text); }

    /// Confirms the actions without a verdict, and takes the client's entity as published.
    void settle(Time now, Tick tick, const WorldFrame& frame);
    void offer(const Event& event, const Audience& audience, Epoch actionEpoch,
               const WorldFrame& frame);
    void sendSnapshot(Time now, const WorldFrame& frame, const SnapshotWorld& world);
    /// Ends a connection that has been silent too long, or whose messages have piled up.
    void checkHealth(Time now, Tick tick);

    /// Frees what an epoch held once it is over. Until then the game may hold its intents.
    void releaseEndedEpochs();

private:
    struct Links {
        Links(ServerContext& context, Session& session, Time now, Tick tick, Micros roundTrip)
            : down(context, session), up(context, session, down, now, tick, roundTrip) {}

        Downlink down;
        Uplink up;
    };

    /// An intent whose record waits for the verdict on its action.
    struct PendingAction {
        ActionRef action;
        IntentApplied record;
    };

    void end(Time now, Tick tick, std::string_view reason);
    void reportControl(Time now, Tick fromTick) const;
    IntentApplied recordOf(Time now, Tick tick, const DueInput& due);
    ActionRef startAction(Time now, Tick tick, const DueInput& due, const IntentApplied& record);
    void announce(Time now, Tick tick, const ActionRef& action, ActionPhase phase,
                  std::string_view reason);
    [[nodiscard]] Sight sightOf(const WorldFrame& frame, std::size_t index) const;

    ServerContext& context_;
    Reporter report_;
    std::string playerName_;
    std::optional<std::uint32_t> team_;
    ControlledEntity own_;

    std::unique_ptr<Session> session_;
    std::unique_ptr<Links> links_;
    std::vector<std::unique_ptr<Links>> retired_;

    std::optional<IntentSeq> lastIntent_;
    ConstRow sentIntent_;
    std::vector<PendingAction> pendingActions_;
    std::vector<Visible> visible_;
};

} // namespace syncscope::netcore
