#pragma once

#include "netcore/rig/rig.hpp"

#include <set>

namespace syncscope::netcore::rig {

/// Holds the records of all sides against each other, and against the world as the game had it.
class Auditor {
public:
    explicit Auditor(const Tanks& game) : game_(game) {}

    [[nodiscard]] Tap& serverTap() { return server_; }
    [[nodiscard]] Tap& clientTap() { return clients_; }
    void setTeam(ClientId client, std::uint32_t team) { teams_[client] = team; }

    /// Call it for each tick, before that is published.
    void noteWorld(const std::map<EntityId, Body>& world);
    /// A ping that a connected client is owed.
    void expectPing(ClientId client, std::int64_t serial);
    /// Lets the client's present epoch end.
    void excuse(ClientId client) { excused_.insert({client, epochs_[client]}); }

    /// Once the match has calmed down: all that was owed has come, and the screen is right.
    void checkSettled(const Player& player);

    /// The first broken invariant; empty if there is none.
    [[nodiscard]] const std::string& fault() const { return fault_; }
    [[nodiscard]] std::uint64_t statesChecked() const { return statesChecked_; }
    [[nodiscard]] std::uint64_t eventsChecked() const { return eventsChecked_; }
    [[nodiscard]] std::uint64_t actionsChecked() const { return actionsChecked_; }

    [[nodiscard]] static Sight sightOf(const Body& body, std::uint32_t team);

private:
    using Connected = std::pair<ClientId, Epoch>;

    struct SideTap : Tap {
        SideTap(Auditor& owner, bool server) : auditor(owner), isServer(server) {}
        void record(const Record& record) noexcept override;

        Auditor& auditor;
        bool isServer;
    };

    struct Ledger {
        std::vector<std::optional<std::uint32_t>> viewHashes; ///< By packet.
        std::deque<std::int64_t> owedPings;
        std::map<ActionId, int> verdictsOwed;
        std::set<ActionId> run;
        Tick lastApplied;
        Tick lastMoved;
        double lastRenderTick = -1e9;
    };

    template <class R>
    void check(const R& /*record*/, bool /*onServer*/) {}
    void check(const Connection& record, bool onServer);
    void check(const Packet& record, bool onServer);
    void check(const Snapshot& record, bool onServer);
    void check(const ReceivedState& record, bool onServer);
    void check(const IntentApplied& record, bool onServer);
    void check(const Frame& record, bool onServer);
    void check(const Event& record, bool onServer);
    void check(const Action& record, bool onServer);

    void require(bool holds, ClientId client, const char* invariant);
    [[nodiscard]] Tank asSeenBy(ClientId client, EntityId id, const Body& body) const;
    [[nodiscard]] const Body* bodyAt(Tick tick, EntityId id) const;

    const Tanks& game_;
    SideTap server_{*this, true};
    SideTap clients_{*this, false};
    std::map<ClientId, std::uint32_t> teams_;
    std::map<ClientId, Epoch> epochs_; ///< The server's latest.
    std::set<Connected> excused_;
    std::map<Connected, Ledger> ledgers_;
    std::vector<std::vector<std::pair<EntityId, Body>>> worlds_{1}; ///< By tick.
    std::string fault_;
    std::uint64_t statesChecked_ = 0;
    std::uint64_t eventsChecked_ = 0;
    std::uint64_t actionsChecked_ = 0;
};

} // namespace syncscope::netcore::rig
