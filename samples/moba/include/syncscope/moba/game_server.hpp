#pragma once

#include <syncscope/moba/network.hpp>
#include <syncscope/moba/world.hpp>
#include <syncscope/netcore/sim/clock.hpp>

namespace syncscope::moba {

struct GameServerSetup {
    netcore::ServerSetup server;
    WorldOptions world;
    Tick lastTick{INT64_MAX};
    netcore::SimClock clock;
};

/// The game's server on a socket.
class GameServer {
public:
    /// What it turns to, for a profiler.
    enum class Work : std::uint8_t { Netcore, Game, Idle };

    /// The tap may be null.
    GameServer(Network& network, netcore::SocketId socket, GameServerSetup setup, Tap* tap);

    /// Takes the datagrams that wait, and plays a tick if one is due.
    void pump();
    /// When a tick is next due, in the network's time.
    [[nodiscard]] Micros nextWake() const { return isOver() ? Micros::max() : nextTick_; }

    /// Plays no more ticks.
    void stop() { lastTick_ = world_.tick; }
    [[nodiscard]] bool isOver() const { return world_.tick >= lastTick_; }
    /// Disconnects everyone.
    void close(std::string_view reason);
    /// Marks this moment here and on every client.
    void requestMarks(std::string_view text);

    World& world() { return world_; }

    std::function<void(netcore::ServerNews&&)> onNews;
    std::function<void(Work)> onWork;
    /// Runs after the rules of each tick and before the state is sent, so it may change the world.
    std::function<void(World&)> onTick;

private:
    [[nodiscard]] Time now() const { return clock_.read(network_.now()); }
    void turnTo(Work work) const;
    void playTick();
    void takeNews();
    void flush();

    Network& network_;
    netcore::SocketId socket_;
    netcore::SimClock clock_;
    Tick lastTick_;
    netcore::Server server_;
    World world_;
    Micros nextTick_;
};

} // namespace syncscope::moba
