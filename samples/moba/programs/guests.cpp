#include "programs/guests.hpp"

#include "programs/console.hpp"
#include "programs/tickets.hpp"

#include <syncscope/samples/links.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/core.h>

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

Guests::Guests(const Arguments& args, const PlayerSource& players)
    : recording_(args),
      duration_(args.match.seconds > 0 ? fromSeconds(args.match.seconds) : Micros::max()) {
    const MatchOptions& options = args.match;
    const std::vector<netcore::ConnectToken> tokens = ticketsToPlay(args);
    // There is a real network under these seats, so by default they add nothing to it.
    const auto linkTexts =
        options.links.empty() ? std::vector<std::string>{"perfect"} : options.links;
    const auto links = samples::dealLinks(linkTexts, tokens.size());
    const bool flies = args.flight || args.flightThreshold || args.program == Program::Play;

    for (std::size_t place = 0; place < tokens.size(); ++place) {
        const ClientId id = tokens[place].grant.client;
        netcore::Random random(options.world.seed ^ (std::uint64_t{id.value} << 32));
        SeatSetup setup{.client = {.token = tokens[place], .settings = options.client},
                        .link = links[place],
                        .seed = random.next(),
                        .frameRate = options.frameRate};
        SideInfo side = sideInfo(game(), setup.client);
        side.settings["link"] = samples::linkOf(linkTexts, place);

        Guest& guest = guests_.emplace_back();
        Tap* tap = recording_.addSide(side);
        if (tap == nullptr && flies) {
            guest.flight = std::make_unique<recorder::FlightRecorder>(
                side, recorder::FlightOptions{.correctionThreshold = args.flightThreshold});
            tap = &guest.flight->tap();
        }
        stage_.addSeat(std::move(setup), players(random.next()), tap).onNews =
            [this, &guest, id](const netcore::ClientNews& news) { hear(guest, id, news); };
    }
}

void Guests::tend() {
    recording_.tend();
    for (std::size_t place = 0; place < guests_.size(); ++place) {
        Guest& guest = guests_[place];
        Seat& seat = stage_.seats()[place];
        if (!guest.flight) {
            continue;
        }
        if (const std::optional<Mark> mark = guest.flight->takeCorrectionMark()) {
            seat.client().mark(seat.now(), mark->text);
        }
        if (!guest.unsent) {
            guest.unsent = guest.flight->takeClip();
        }
        if (guest.unsent && seat.client().upload(guest.unsent->bytes)) {
            guest.unsent.reset();
            ++guest.uploading;
        }
    }
}

bool Guests::isTimeToStop() {
    return stopRequested() || stage_.network().now() >= duration_;
}

/// A player who marks a moment and quits in disgust still gets the clip to the server.
void Guests::deliverClips() {
    for (Guest& guest : guests_) {
        if (guest.flight) {
            guest.flight->finish();
        }
    }
    const auto isSending = [](const Guest& guest) { return guest.unsent || guest.uploading > 0; };
    const Micros deadline = stage_.network().now() + std::chrono::seconds(60);
    bool told = false;
    for (tend(); std::ranges::any_of(guests_, isSending); tend()) {
        if (stopRequested() || stage_.isOver() || stage_.network().now() >= deadline) {
            tell("a clip did not reach the server");
            return;
        }
        if (!std::exchange(told, true)) {
            tell("sending a clip; Ctrl+C gives it up");
        }
        stage_.run(kChoreInterval);
    }
}

Exit Guests::finish() {
    deliverClips();
    stage_.finish();
    const Exit recorded = recording_.finish();
    if (!stopRequested() && std::ranges::none_of(guests_, &Guest::hasConnected)) {
        throw Error("could not join; is the server that wrote the ticket still running?");
    }
    return recorded;
}

void Guests::hear(Guest& guest, ClientId id, const netcore::ClientNews& news) {
    using What = netcore::ClientNews::What;
    if (news.what == What::Connected) {
        guest.hasConnected = true;
        tell(fmt::format("player {} joined", id.value));
    } else if (news.what == What::Disconnected) {
        tell(fmt::format("player {} is disconnected: {}", id.value, news.text));
    } else if (news.what == What::UploadDone) {
        --guest.uploading;
        tell(fmt::format("the server has the clip of player {}", id.value));
    }
    if (onNews) {
        onNews(news);
    }
}

} // namespace syncscope::moba
