#include <syncscope/moba/game_server.hpp>
#include <syncscope/moba/rules.hpp>

namespace syncscope::moba {

using netcore::ServerNews;

GameServer::GameServer(Network& network, netcore::SocketId socket, GameServerSetup setup, Tap* tap)
    : network_(network), socket_(socket), clock_(setup.clock), lastTick_(setup.lastTick),
      server_(game(), std::move(setup.server), now(), tap), world_(server_, setup.world),
      nextTick_(clock_.trueTimeOf(server_.nextTickTime())) {}

void GameServer::pump() {
    // A flood of datagrams must not keep the tick waiting.
    constexpr int kMostAtOnce = 1024;
    for (int taken = 0; taken < kMostAtOnce; ++taken) {
        const auto datagram = network_.receive(socket_);
        if (!datagram) {
            break;
        }
        turnTo(Work::Netcore);
        server_.receive(now(), *datagram);
        flush();
    }
    if (network_.now() >= nextWake()) {
        playTick();
    }
}

void GameServer::close(std::string_view reason) {
    stop();
    server_.close(now(), reason);
    flush();
}

void GameServer::requestMarks(std::string_view text) {
    for (const Champion& each : world_.champions) {
        const ClientId client{static_cast<std::uint32_t>(each.hero.player)};
        if (server_.isConnected(client)) {
            server_.requestMark(now(), client, text);
        }
    }
}

void GameServer::turnTo(Work work) const {
    if (onWork) {
        onWork(work);
    }
}

void GameServer::playTick() {
    turnTo(Work::Netcore);
    server_.noteReceivesDropped(now(), network_.stats(socket_).receivesDropped);
    const auto intents = server_.beginTick(now());
    turnTo(Work::Game);
    world_.advance(intents);
    if (onTick) {
        onTick(world_);
    }
    turnTo(Work::Netcore);
    world_.publish();
    server_.endTick(now());
    nextTick_ = clock_.trueTimeOf(server_.nextTickTime());
    flush();
}

void GameServer::takeNews() {
    while (auto news = server_.nextNews()) {
        if (news->what == ServerNews::What::Connected) {
            if (const Champion* champion = world_.champion(heroOf(news->client))) {
                server_.control(news->client, champion->id,
                                static_cast<std::uint32_t>(champion->hero.body.team));
            } else {
                server_.kick(now(), news->client, "this match has no hero for that ticket");
            }
        }
        if (onNews) {
            onNews(std::move(*news));
        }
    }
}

void GameServer::flush() {
    takeNews();
    while (const auto datagram = server_.nextDatagram()) {
        if (!network_.send(socket_, *datagram)) {
            server_.noteSendRefused(now(), datagram->peer);
        }
    }
    turnTo(Work::Idle);
}

} // namespace syncscope::moba
