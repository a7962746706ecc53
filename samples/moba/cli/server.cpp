#include "cli/clip_folder.hpp"
#include "cli/commands.hpp"
#include "programs/console.hpp"
#include "programs/recording.hpp"
#include "programs/tickets.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <ctime>

namespace syncscope::moba {
namespace {

using netcore::ServerNews;

constexpr std::int64_t kTicketSeconds = 86'400;

GameServerSetup hostSetupOf(const Arguments& args) {
    GameServerSetup setup{
        .server = {.matchId = args.match.matchId.empty() ? randomMatchId() : args.match.matchId,
                   .key = netcore::randomKey(),
                   .unixSeconds = std::time(nullptr),
                   .settings = args.match.server,
                   .policy = [&args](ClientId, netcore::Offence) { return args.sanction; }},
        .world = args.match.world};
    if (args.match.seconds > 0) {
        setup.lastTick = {ticksIn(args.match.seconds)};
    }
    return setup;
}

std::vector<netcore::ConnectToken> tokensFor(const GameServerSetup& setup,
                                             netcore::Address address) {
    std::vector<netcore::ConnectToken> tokens;
    for (int player = 1; player <= setup.world.players; ++player) {
        tokens.push_back(netcore::makeToken(
            setup.server.key, {.matchId = setup.server.matchId,
                               .client = {static_cast<std::uint32_t>(player)},
                               .playerName = fmt::format("player {}", player),
                               .server = address,
                               .expiresUnixSeconds = setup.server.unixSeconds + kTicketSeconds}));
    }
    return tokens;
}

void hearOfPlayer(ServerNews news, GameServer& gameServer, std::optional<ClipFolder>& clips) {
    const std::uint32_t player = news.client.value;
    switch (news.what) {
    case ServerNews::What::Connected:
        printMessage(fmt::format("player {} joined", player));
        break;
    case ServerNews::What::Disconnected:
        printMessage(fmt::format("player {} is disconnected: {}", player, news.text));
        break;
    case ServerNews::What::Marked:
        printMessage(fmt::format("player {} marked tick {}: {}", player,
                                 gameServer.world().tick.value, news.text));
        break;
    case ServerNews::What::Flagged:
        printMessage(fmt::format("player {} is flagged: {}", player, news.text));
        break;
    case ServerNews::What::Uploaded:
        if (clips) {
            clips->save(std::move(news.bytes), news.client);
        } else {
            printMessage(
                fmt::format("dropped a clip of player {}: give --clips to keep them", player));
        }
        break;
    }
}

} // namespace

Exit runServer(const Arguments& args) {
    Recording recording(args);
    std::optional<ClipFolder> clips;
    GameLoop loop(makeRealNetwork());

    const netcore::Address local = netcore::parseAddress(args.listen, args.match.port);
    const bool hasPublic = !args.publicAddress.empty();
    if (isWildcard(hasPublic ? netcore::parseAddress(args.publicAddress) : local)) {
        throw UsageError("tickets need an address that players can reach; give it with --public");
    }
    const netcore::SocketId socket = loop.network().open(local);
    const netcore::Address bound = loop.network().localAddress(socket);
    const GameServerSetup setup = hostSetupOf(args);
    const IssuedTickets tickets(
        args.ticketFolder,
        tokensFor(setup, hasPublic ? netcore::parseAddress(args.publicAddress, bound.port) : bound),
        args.force);

    if (!args.clipFolder.empty()) {
        clips.emplace(args.clipFolder, setup.server.matchId);
    }
    SideInfo side = sideInfo(game(), setup.server);
    side.buildLabel = args.match.buildLabel;
    Tap* tap = recording.addSide(side);
    // A full recording already holds the server's half of every moment.
    GameServer& gameServer = loop.addServer(
        socket, setup, tap == nullptr && clips ? &clips->startFlightRecorder(side) : tap);
    gameServer.onNews = [&](ServerNews&& news) {
        hearOfPlayer(std::move(news), gameServer, clips);
    };
    printMessage(fmt::format("listening on {}; the tickets are in {}", bound.text(),
                             args.ticketFolder.string()));

    while (!loop.isOver() && !stopRequested()) {
        loop.run(kPollInterval);
        if (takeMarkRequest()) {
            gameServer.requestMarks("the server asked");
        }
        recording.poll();
        if (clips) {
            clips->poll();
        }
    }
    loop.finish();
    if (clips) {
        clips->finish();
    }
    return recording.finish();
}

} // namespace syncscope::moba
