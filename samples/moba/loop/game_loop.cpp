#include <syncscope/moba/game_loop.hpp>

namespace syncscope::moba {

GameServer& GameLoop::addServer(netcore::SocketId socket, GameServerSetup setup, Tap* tap) {
    return gameServer_.emplace(*network_, socket, std::move(setup), tap);
}

GameClient& GameLoop::addClient(GameClientSetup setup, std::unique_ptr<Player> player, Tap* tap) {
    return clients_.emplace_back(*network_, std::move(setup), std::move(player), tap);
}

void GameLoop::pump() {
    for (GameClient& gameClient : clients_) {
        gameClient.pump();
    }
    if (gameServer_) {
        gameServer_->pump();
    }
}

void GameLoop::run(Micros duration) {
    const Micros end = network_->now() + duration;
    while (!isOver() && network_->now() < end) {
        network_->waitUntil(std::min(end, nextWake()));
        pump();
    }
}

bool GameLoop::isOver() const {
    return gameServer_ ? gameServer_->isOver()
                       : std::ranges::all_of(clients_, &GameClient::hasLeft);
}

void GameLoop::finish() {
    for (GameClient& gameClient : clients_) {
        gameClient.stop();
    }
    if (gameServer_) {
        gameServer_->stop();
        drain();
        gameServer_->close("the match is over");
        drain();
    }
    for (GameClient& gameClient : clients_) {
        gameClient.leave();
    }
    drain();
}

Micros GameLoop::nextWake() const {
    Micros wake = gameServer_ ? gameServer_->nextWake() : Micros::max();
    for (const GameClient& gameClient : clients_) {
        wake = std::min(wake, gameClient.nextWake());
    }
    return wake;
}

/// Datagrams cut off in flight would look like loss in the recording.
void GameLoop::drain() {
    constexpr Micros kPatience = std::chrono::seconds(1);
    const Micros end = network_->now() + kPatience;
    while (network_->now() < end) {
        // The second round takes what the host sent in the first.
        pump();
        pump();
        if (nextWake() > end) {
            return;
        }
        network_->waitUntil(nextWake());
    }
}

} // namespace syncscope::moba
