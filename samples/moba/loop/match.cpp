#include <syncscope/moba/match.hpp>
#include <syncscope/moba/rules.hpp>
#include <syncscope/samples/links.hpp>

#include <fmt/format.h>

#include <cstring>

namespace syncscope::moba {
namespace {

std::string idText(std::uint64_t bits) {
    return fmt::format("{:016x}", bits);
}

/// The same for equal matches, and different for any others, so that a reader never joins those.
std::string idOfSettings(std::span<const SideInfo> sides) {
    std::uint64_t hash = 0;
    for (const SideInfo& side : sides) {
        std::string text = side.buildLabel;
        for (const auto& [name, value] : side.settings) {
            text += fmt::format("{}={}", name, value);
        }
        for (const char letter : text) {
            hash = netcore::Random(hash + static_cast<unsigned char>(letter)).next();
        }
    }
    return idText(hash);
}

/// The server's, then each client's.
std::vector<SideInfo> describeSides(const MatchOptions& options) {
    std::vector<SideInfo> sides{sideInfo(game(), netcore::ServerSetup{.settings = options.server})};
    sides[0].settings["seed"] = std::to_string(options.world.seed);
    sides[0].settings["seconds"] = fmt::format("{}", options.seconds);
    sides[0].settings["effects"] = options.world.effects ? "on" : "off";
    for (int player = 1; player <= options.world.players; ++player) {
        SideInfo side = sideInfo(game(), netcore::ClientSetup{.settings = options.client});
        side.client = {static_cast<std::uint32_t>(player)};
        side.settings["link"] = samples::linkOf(options.links, player - 1);
        side.settings["frame_rate"] = fmt::format("{}", options.frameRate);
        sides.push_back(std::move(side));
    }
    for (SideInfo& side : sides) {
        side.buildLabel = options.buildLabel;
    }
    std::string matchId = options.matchId;
    if (matchId.empty()) {
        matchId = options.live ? randomMatchId() : idOfSettings(sides);
    }
    for (SideInfo& side : sides) {
        side.matchId = matchId;
    }
    return sides;
}

} // namespace

std::unique_ptr<GameLoop> setUpMatch(const MatchOptions& options, const TapSource& taps,
                                     const PlayerSource& players) {
    const auto links = samples::dealLinks(options.links, options.world.players);
    auto loop = std::make_unique<GameLoop>(options.live ? makeRealNetwork() : makeVirtualNetwork());
    const netcore::SocketId socket = loop->network().open(netcore::Address::loopback(options.port));

    const std::vector<SideInfo> sides = describeSides(options);
    std::vector<Tap*> sideTaps;
    for (const SideInfo& side : sides) {
        sideTaps.push_back(taps ? taps(side) : nullptr);
    }

    netcore::Random random(~options.world.seed);
    const netcore::Key key = netcore::randomKey();
    loop->addServer(
        socket,
        {.server = {.matchId = sides[0].matchId, .key = key, .settings = options.server},
         .world = options.world,
         .lastTick = {ticksIn(options.seconds)},
         .clock = netcore::SimClock::random(random)},
        sideTaps[0]);
    for (std::size_t player = 1; player < sides.size(); ++player) {
        const netcore::Grant grant{.matchId = sides[0].matchId,
                                   .client = sides[player].client,
                                   .playerName = fmt::format("bot {}", player),
                                   .server = loop->network().localAddress(socket)};
        GameClientSetup setup{
            .client = {.token = makeToken(key, grant), .settings = options.client},
            .link = links[player - 1],
            .seed = random.next(),
            .frameRate = options.frameRate,
            .clock = netcore::SimClock::random(random)};
        loop->addClient(std::move(setup), players(random.next()), sideTaps[player]);
    }
    return loop;
}

void playMatch(const MatchOptions& options, const TapSource& taps) {
    const std::unique_ptr<GameLoop> loop = setUpMatch(options, taps);
    while (!loop->isOver()) {
        loop->run(std::chrono::seconds(1));
    }
    loop->finish();
}

std::string randomMatchId() {
    std::uint64_t bits = 0;
    std::memcpy(&bits, netcore::randomKey().data(), sizeof bits);
    return idText(bits);
}

} // namespace syncscope::moba
