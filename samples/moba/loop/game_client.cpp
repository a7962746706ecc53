#include <syncscope/moba/game.hpp>
#include <syncscope/moba/game_client.hpp>

namespace syncscope::moba {
namespace {

netcore::LinkModel towards(const netcore::Address& server, netcore::LinkModel model) {
    model.headerBytes = server.headerBytes();
    return model;
}

} // namespace

GameClient::GameClient(Network& network, GameClientSetup setup, std::unique_ptr<Player> player,
                       Tap* tap)
    : network_(network), id_(setup.client.token.grant.client),
      server_(setup.client.token.grant.server),
      socket_(network.open(netcore::localAddressFor(server_))), clock_(setup.clock),
      random_(setup.seed), up_(towards(server_, setup.link.up), random_.next()),
      down_(towards(server_, setup.link.down), random_.next()),
      client_(game(), std::move(setup.client), tap), player_(std::move(player)),
      framePeriod_(fromSeconds(1 / setup.frameRate)),
      nextFrame_(network.now() + Micros(random_.below(framePeriod_.count()))) {}

void GameClient::pump() {
    constexpr int kMostAtOnce = 256;
    const Micros trueTime = network_.now();
    for (int taken = 0; taken < kMostAtOnce; ++taken) {
        const auto datagram = network_.receive(socket_);
        if (!datagram) {
            break;
        }
        if (datagram->peer == server_) {
            down_.send(trueTime, datagram->bytes);
        }
    }
    if (trueTime < nextWake()) {
        return;
    }
    while (const auto delivery = down_.receive(trueTime)) {
        client_.receive(clock_.read(trueTime), {server_, delivery->bytes});
    }
    if (trueTime >= nextFrame_) {
        playFrame(trueTime);
    }
    flush(trueTime);
}

Micros GameClient::nextWake() const {
    return std::min({nextFrame_, up_.nextArrival().value_or(Micros::max()),
                     down_.nextArrival().value_or(Micros::max())});
}

void GameClient::leave() {
    stop();
    if (!hasLeft()) {
        client_.disconnect(now());
        flush(network_.now());
    }
}

void GameClient::playFrame(Micros trueTime) {
    const Time time = clock_.read(trueTime);
    player_->command(time, client_);
    client_.update(time);
    flush(trueTime);
    player_->see(time, client_.frame(time));
    // Frames that a stall has overrun are dropped, as a display drops them.
    nextFrame_ += framePeriod_ * (1 + (trueTime - nextFrame_) / framePeriod_);
}

void GameClient::flush(Micros trueTime) {
    while (const auto news = client_.nextNews()) {
        if (onNews) {
            onNews(*news);
        }
    }
    while (const auto datagram = client_.nextDatagram()) {
        up_.send(trueTime, datagram->bytes);
    }
    while (const auto delivery = up_.receive(trueTime)) {
        network_.send(socket_, {server_, delivery->bytes});
    }
}

} // namespace syncscope::moba
