#pragma once

#include "netcore/rig/tanks.hpp"

#include <syncscope/netcore/client.hpp>
#include <syncscope/netcore/server.hpp>
#include <syncscope/netcore/sim/clock.hpp>
#include <syncscope/netcore/sim/link.hpp>
#include <syncscope/schema/record_log.hpp>

#include <deque>
#include <map>

namespace syncscope::netcore::rig {

using Payload = std::vector<std::byte>;

struct Body {
    Tank tank;
    Exposure exposure; ///< Its `teleported` and `spawned` last for one tick.
};

struct PlayerSetup {
    DuplexModel link;
    ClientSettings settings;
    std::uint32_t team = 0;
    Micros framePeriod{16'667};
    const Game* game = nullptr; ///< The rig's own unless given.
    Tap* tap = nullptr;         ///< Replaces the player's `log`.
};

/// A client with its link and clock. Its tank's id is its client id.
struct Player {
    PlayerSetup setup;
    ConnectToken token;
    Address address;
    SimClock clock;
    Link up;
    Link down;
    Micros nextFrame{};

    std::unique_ptr<MemoryTap> log = std::make_unique<MemoryTap>();
    std::unique_ptr<Client> client;
    std::vector<ClientNews> news;
    Drive input;
    /// Runs before each update, with the client's own time.
    std::function<void(Time)> beforeFrame;
    std::function<void(const Scene&)> afterFrame;
    /// Each sees every datagram before the link does, and may return false to lose it.
    std::function<bool(const Payload&)> passUp;
    std::function<bool(const Payload&)> passDown;
    std::vector<std::size_t> sizesUp;
    std::vector<std::size_t> sizesDown;

    std::map<EntityId, Tank> shown; ///< In the latest frame.
    std::vector<Hit> hits;          ///< All that frames have presented.
    std::vector<std::int64_t> pings;
    std::vector<ActionUpdate> verdicts;
    std::size_t playingActions = 0;

    [[nodiscard]] ClientId id() const { return token.grant.client; }
    [[nodiscard]] EntityId entity() const { return {id().value}; }
    void setLink(const DuplexModel& link);
};

struct RigSetup {
    std::uint64_t seed = 1;
    double tickRate = 20;
    ServerSetup server; ///< The rig sets its match id and key.
    bool record = true;
    Tap* tap = nullptr; ///< Replaces the rig's `log`.
};

/// A match of Tanks in virtual time, in which every side has a clock of its own.
class Rig {
public:
    explicit Rig(RigSetup setup = {});

    /// Client ids count from 1.
    Player& join(PlayerSetup setup = {});
    /// As when the program is killed and started again: no disconnect message, and a new port and
    /// clock.
    void restart(Player& player);
    void run(Micros length);

    [[nodiscard]] Micros now() const { return now_; }
    [[nodiscard]] Time serverTime() const { return clock_.read(now_); }
    [[nodiscard]] Time timeOf(const Player& player) const { return player.clock.read(now_); }
    /// The server's present, in fractional ticks.
    [[nodiscard]] double serverTick() const;
    Tank& tankOf(const Player& player) { return world[player.entity()].tank; }
    std::optional<ActionId> act(Player& player, Trick trick);
    /// Runs once, in the next tick, after the intents.
    void inNextTick(std::function<void()> effect) { effects_.push_back(std::move(effect)); }
    void stallServer(Micros length) { serverStalledUntil_ = now_ + length; }

    const Tanks game;
    const Key key = randomKey();
    MemoryTap log;
    std::unique_ptr<Server> server;
    std::map<EntityId, Body> world;
    std::deque<Player> players;
    std::vector<ServerNews> news;
    /// Judges an action before its intent is stepped, and may change that. Without it, every
    /// action is finished at once.
    std::function<void(const TakenIntent&, Drive&)> onAction;
    std::function<void()> onTick; ///< After the intents and effects.

private:
    [[nodiscard]] Micros nextTick() const;
    [[nodiscard]] Micros nextMoment() const;
    void startClient(Player& player);
    void serve();
    void tick();
    void play(Player& player);
    void draw(Player& player);

    bool record_;
    Random random_;
    SimClock clock_;
    Micros now_{};
    Micros serverStalledUntil_{};
    std::vector<std::function<void()>> effects_;
};

/// The same delay each way, and nothing else.
DuplexModel steadyLink(Micros roundTrip);
/// A capacity that comes as 1,500 B at even intervals.
std::shared_ptr<const CapacityTrace> burstsOf(double bytesPerSecond);
/// A link that loses everything.
DuplexModel deadLink();

} // namespace syncscope::netcore::rig
