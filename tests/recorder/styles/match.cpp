#include "recorder/styles/match.hpp"

#include "recorder/styles/client.hpp"
#include "recorder/styles/room_tap.hpp"
#include "recorder/styles/server.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/samples/links.hpp>

#include <utility>

namespace syncscope::styles {

namespace {

/// Plays one map on the server's side and then the clients'. `routes` are those of the map before.
Outcome playMap(const Setup& setup, int map, std::deque<Side>& sides, FaultInjector& injector,
                std::vector<Route>& routes, netcore::Random& seeds) {
    constexpr double kLoadingSeconds = 0.8;
    for (Side& side : sides) {
        side.startMapAt(fromSeconds(map * (setup.seconds + kLoadingSeconds)));
    }
    const std::vector<Route> earlier = std::exchange(routes, {});
    for (const auto& model : samples::dealLinks({&setup.link, 1}, kPlayers)) {
        const std::size_t player = routes.size();
        Route& route = routes.emplace_back(setup, injector, player, model, seeds);
        if (!earlier.empty()) {
            route.up.lastSequence = earlier[player].up.lastSequence;
            route.down.lastSequence = earlier[player].down.lastSequence;
        }
    }
    const auto sideOf = [&](std::optional<std::size_t> player) -> Side& {
        const std::size_t index = player ? 1 + *player : 0;
        if (map == 0) {
            sides[index].setClock(netcore::SimClock::random(seeds));
        }
        return sides[index];
    };
    const std::uint64_t serverSeed = seeds.next();
    Server server(setup, injector, sideOf(std::nullopt), routes, serverSeed);
    std::deque<Client> clients;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        Side& side = sideOf(player);
        clients.emplace_back(setup, injector, side, routes[player], player, seeds.next(), Micros{},
                             Tick{1});
    }

    Micros now{};
    const auto playUntil = [&](double seconds) {
        while (now < fromSeconds(std::min(seconds, setup.seconds))) {
            Client& client = *std::ranges::min_element(clients, {}, &Client::nextFrame);
            now = std::max(now, std::min(server.nextWake(), client.nextFrame()));
            now == client.nextFrame() ? client.runFrame(now) : server.wake(now);
        }
    };
    if (const std::size_t player = setup.victim; setup.trouble.rejoin) {
        constexpr double kAwaySeconds = 0.3;
        const double leaves = static_cast<double>(setup.from.value + 1) / setup.netcode.tickRate;
        playUntil(leaves);
        clients[player].disconnect(now);
        server.disconnect(now, player);
        playUntil(leaves + kAwaySeconds);
        server.reconnect(now, player);
        sides[1 + player].noteRejoin(clientOfPlayer(player));
        clients.emplace_back(setup, injector, sides[1 + player], routes[player], player,
                             seeds.next(), now, server.lastTick() + 1);
    }
    playUntil(setup.seconds);

    constexpr double kAftermathSeconds = 5;
    const Tick latest =
        server.lastTick() - static_cast<std::int64_t>(kAftermathSeconds * setup.netcode.tickRate);
    return {server.lastTick(),
            injector.firstEffect() <= latest ? injector.firstEffect() : std::nullopt};
}

SideInfo infoOfSide(const Setup& setup, std::size_t side) {
    return sideInfoOf(setup, side == 0 ? std::nullopt : std::optional(side - 1));
}

} // namespace

Outcome playMatch(const Setup& setup, MatchRecords& records) {
    std::deque<RoomTap> roomTaps;
    std::deque<Side> sides;
    for (std::size_t side = 0; side < records.size(); ++side) {
        const SideInfo info = infoOfSide(setup, side);
        Tap* tap = side > 0 && setup.depth == Depth::Server ? nullptr : &records[side];
        if (tap != nullptr && setup.netcode.isRoom) {
            tap = &roomTaps.emplace_back(info, *tap);
        }
        sides.emplace_back(setup, info, tap);
    }
    netcore::Random seeds(~setup.seed);
    std::vector<Route> routes;
    Outcome outcome;
    for (int map = 0; map < setup.maps; ++map) {
        FaultInjector injector(setup);
        outcome = playMap(setup, map, sides, injector, routes, seeds);
    }
    return outcome;
}

Outcome recordMatch(const Setup& setup, const std::filesystem::path& file) {
    MatchRecords records;
    const Outcome outcome = playMatch(setup, records);
    recorder::RecordingWriter writer(file, true);
    for (std::size_t side = 0; side < records.size() && !records[side].empty(); ++side) {
        const SideInfo info = infoOfSide(setup, side);
        const std::size_t piece =
            writer.addPiece({.info = setup.netcode.isRoom ? roomSideOf(info) : info});
        for (const Record& record : records[side].records()) {
            writer.append(piece, record);
        }
    }
    writer.finish();
    return outcome;
}

} // namespace syncscope::styles
