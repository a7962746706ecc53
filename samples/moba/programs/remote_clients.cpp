#include "programs/remote_clients.hpp"

#include "programs/console.hpp"
#include "programs/tickets.hpp"

#include <syncscope/samples/links.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::moba {
namespace {

std::vector<netcore::ConnectToken> ticketsToPlay(const Arguments& args) {
    std::vector<netcore::ConnectToken> tokens = readTickets(args.tickets);
    std::erase_if(tokens, [&](const netcore::ConnectToken& token) {
        return std::ranges::count(args.except, token.grant.client.value) > 0;
    });
    if (tokens.empty()) {
        throw UsageError("--except leaves no ticket to play");
    }
    if (args.program == Program::Play && tokens.size() > 1) {
        throw UsageError("play takes one ticket; name a file, not a folder");
    }
    return tokens;
}

} // namespace

RemoteClients::RemoteClients(const Arguments& args, const PlayerSource& players)
    : recording_(args),
      duration_(args.match.seconds > 0 ? fromSeconds(args.match.seconds) : Micros::max()) {
    const MatchOptions& options = args.match;
    const std::vector<netcore::ConnectToken> tokens = ticketsToPlay(args);
    // There is a real network under these clients, so by default they add nothing to it.
    const auto linkTexts =
        options.links.empty() ? std::vector<std::string>{"perfect"} : options.links;
    const auto links = samples::dealLinks(linkTexts, tokens.size());
    const bool flies = args.flight || args.flightThreshold || args.program == Program::Play;

    for (std::size_t place = 0; place < tokens.size(); ++place) {
        const ClientId id = tokens[place].grant.client;
        netcore::Random random(options.world.seed ^ (std::uint64_t{id.value} << 32));
        GameClientSetup setup{.client = {.token = tokens[place], .settings = options.client},
                              .link = links[place],
                              .seed = random.next(),
                              .frameRate = options.frameRate};
        SideInfo side = sideInfo(game(), setup.client);
        side.buildLabel = options.buildLabel;
        side.settings["link"] = samples::linkOf(linkTexts, place);

        RemoteClient& remote = remotes_.emplace_back();
        Tap* tap = recording_.addSide(side);
        if (tap == nullptr && flies) {
            remote.flight = std::make_unique<recorder::FlightRecorder>(
                side, recorder::FlightOptions{.correctionThreshold = args.flightThreshold});
            tap = &remote.flight->tap();
        }
        loop_.addClient(std::move(setup), players(random.next()), tap).onNews =
            [this, &remote, id](const netcore::ClientNews& news) { handleNews(remote, id, news); };
    }
}

void RemoteClients::poll() {
    recording_.poll();
    for (std::size_t place = 0; place < remotes_.size(); ++place) {
        RemoteClient& remote = remotes_[place];
        GameClient& gameClient = loop_.clients()[place];
        if (!remote.flight) {
            continue;
        }
        if (const std::optional<Mark> mark = remote.flight->takeCorrectionMark()) {
            gameClient.client().mark(gameClient.now(), mark->text);
        }
        if (!remote.unsent) {
            remote.unsent = remote.flight->takeClip();
        }
        if (remote.unsent && gameClient.client().upload(remote.unsent->bytes)) {
            remote.unsent.reset();
            ++remote.uploading;
        }
    }
}

bool RemoteClients::isTimeToStop() {
    return stopRequested() || loop_.network().now() >= duration_;
}

/// A player who marks a moment and quits in disgust still gets the clip to the server.
void RemoteClients::deliverClips() {
    for (RemoteClient& remote : remotes_) {
        if (remote.flight) {
            remote.flight->finish();
        }
    }
    const auto isSending = [](const RemoteClient& remote) {
        return remote.unsent || remote.uploading > 0;
    };
    const Micros deadline = loop_.network().now() + std::chrono::seconds(60);
    bool told = false;
    for (poll(); std::ranges::any_of(remotes_, isSending); poll()) {
        if (stopRequested() || loop_.isOver() || loop_.network().now() >= deadline) {
            printMessage("a clip did not reach the server");
            return;
        }
        if (!std::exchange(told, true)) {
            printMessage("sending a clip; Ctrl+C cancels it");
        }
        loop_.run(kPollInterval);
    }
}

Exit RemoteClients::finish() {
    deliverClips();
    loop_.finish();
    const Exit recorded = recording_.finish();
    if (!stopRequested() && std::ranges::none_of(remotes_, &RemoteClient::hasConnected)) {
        throw Error("could not join; is the server that wrote the ticket still running?");
    }
    return recorded;
}

void RemoteClients::handleNews(RemoteClient& remote, ClientId id, const netcore::ClientNews& news) {
    using What = netcore::ClientNews::What;
    if (news.what == What::Connected) {
        remote.hasConnected = true;
        printMessage(fmt::format("player {} joined", id.value));
    } else if (news.what == What::Disconnected) {
        printMessage(fmt::format("player {} is disconnected: {}", id.value, news.text));
    } else if (news.what == What::UploadDone) {
        --remote.uploading;
        printMessage(fmt::format("the server has the clip of player {}", id.value));
    }
    if (onNews) {
        onNews(news);
    }
}

} // namespace syncscope::moba
