#include "recorder/styles/match.hpp"

#include "recorder/styles/client.hpp"
#include "recorder/styles/server.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/samples/links.hpp>

namespace syncscope::styles {

Outcome playMatch(const Setup& setup, MatchRecords& records) {
    netcore::Random seeds(~setup.seed);
    FaultInjector injector(setup);
    const auto sideOf = [&](std::optional<std::size_t> player) {
        Tap* const tap = !player                        ? &records[0]
                         : setup.depth == Depth::Server ? nullptr
                                                        : &records[1 + *player];
        return Side(setup, sideInfoOf(setup, player), tap, netcore::SimClock::random(seeds));
    };
    std::vector<Route> routes;
    for (const auto& model : samples::dealLinks({&setup.link, 1}, kPlayers)) {
        routes.emplace_back(setup, injector, routes.size(), model, seeds);
    }
    const std::uint64_t serverSeed = seeds.next();
    Server server(setup, injector, sideOf(std::nullopt), routes, serverSeed);
    std::deque<Side> sides;
    std::deque<Client> clients;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        sides.push_back(sideOf(player));
        clients.emplace_back(setup, injector, sides.back(), routes[player], player, seeds.next(),
                             Micros{}, Tick{1});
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
        sides[player].noteRejoin(clientOfPlayer(player));
        clients.emplace_back(setup, injector, sides[player], routes[player], player, seeds.next(),
                             now, server.lastTick() + 1);
    }
    playUntil(setup.seconds);

    constexpr double kAftermathSeconds = 5;
    const Tick latest =
        server.lastTick() - static_cast<std::int64_t>(kAftermathSeconds * setup.netcode.tickRate);
    return {server.lastTick(),
            injector.firstEffect() <= latest ? injector.firstEffect() : std::nullopt};
}

Outcome recordMatch(const Setup& setup, const std::filesystem::path& file) {
    MatchRecords records;
    const Outcome outcome = playMatch(setup, records);
    recorder::RecordingWriter writer(file, true);
    for (std::size_t side = 0; side < records.size() && !records[side].empty(); ++side) {
        const std::size_t piece = writer.addPiece(
            {.info = sideInfoOf(setup, side == 0 ? std::nullopt : std::optional(side - 1))});
        for (const Record& record : records[side].records()) {
            writer.append(piece, record);
        }
    }
    writer.finish();
    return outcome;
}

} // namespace syncscope::styles
