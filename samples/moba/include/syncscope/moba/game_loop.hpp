#pragma once

#include <syncscope/moba/game_client.hpp>
#include <syncscope/moba/game_server.hpp>

#include <deque>

namespace syncscope::moba {

/// Runs the sides that one program holds, on one thread: a server, some clients, or both.
class GameLoop {
public:
    explicit GameLoop(std::unique_ptr<Network> network) : network_(std::move(network)) {}

    Network& network() { return *network_; }
    GameServer& addServer(netcore::SocketId socket, GameServerSetup setup, Tap* tap);
    GameClient& addClient(GameClientSetup setup, std::unique_ptr<Player> player, Tap* tap);

    GameServer& gameServer() { return *gameServer_; }
    std::deque<GameClient>& clients() { return clients_; }

    /// Does the work that is due, without waiting.
    void pump();
    /// Plays for a while, or until it is over.
    void run(Micros duration);
    /// Whether the server has played its last tick or, without one, all clients have left.
    [[nodiscard]] bool isOver() const;

    /// Stops play, lets what is in flight arrive, and disconnects every side.
    void finish();

private:
    [[nodiscard]] Micros nextWake() const;
    void drain();

    std::unique_ptr<Network> network_;
    std::optional<GameServer> gameServer_;
    std::deque<GameClient> clients_;
};

} // namespace syncscope::moba
