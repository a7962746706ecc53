#include "client/connector.hpp"

#include "wire/control.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::netcore {
namespace {

constexpr Micros kHelloInterval = std::chrono::milliseconds(250);
/// If no session packet follows a challenge within this and two round trips, it has lapsed.
constexpr Micros kChallengeTimeout = std::chrono::seconds(4);

} // namespace

Connector::Connector(ClientContext& context)
    : context_(context), report_{context.tap, context.grant().client},
      hello_{.gameHash = wireHash(context.model.description())} {
    for (const std::byte byte : context.setup.token.sealed) {
        hello_.sealedToken.push_back(static_cast<char>(byte));
    }
}

void Connector::start(Time now) {
    started_ = now;
    startAttempt();
}

void Connector::startAttempt() {
    ++attempts_;
    hello_.nonce =
        digest(context_.setup.entropy, "nonce", {std::as_bytes(std::span(&attempts_, 1))});
    hello_.challenge.reset();
    lastSent_.reset();
}

void Connector::update(Time now) {
    if (hello_.challenge && now > giveUpOnChallenge_) {
        startAttempt();
    }
    if (!lastSent_ || now - *lastSent_ >= kHelloInterval) {
        send(now);
    }
}

void Connector::send(Time now) {
    lastSent_ = now;
    hello_.clientMicros = (now - started_).count();
    Reporter report = report_;
    // Until the server names the epoch, the next one is the best guess.
    report.epoch.value += hello_.challenge ? 0 : 1;
    sendHello(now, report, context_.outbox, context_.grant().server, context_.setup.token.clientKey,
              hello_);
}

Answer Connector::receive(Time now, const Datagram& datagram, bool isWaiting) {
    const Key& key = context_.setup.token.clientKey;
    const auto reply = readReply(datagram.bytes, key, hello_.nonce);
    const bool wanted = reply && isWaiting && !(reply->challenge && hello_.challenge);
    if (wanted && reply->challenge) {
        report_.epoch = reply->challenge->epoch;
    }
    reportArrival(now, report_, Direction::Down, datagram,
                  wanted  ? Fate::Accepted
                  : reply ? Fate::Stale
                          : Fate::Refused);
    if (!reply || !isWaiting) {
        return {};
    }
    if (!reply->challenge) {
        return Denial{reply->text};
    }
    const ClockReading clock{
        started_ + std::max(Micros(), std::min(Micros(reply->clientMicros), now - started_)),
        Micros(reply->challenge->serverMicros)};
    if (!wanted) {
        return clock;
    }

    SessionOffer offer{.epoch = reply->challenge->epoch,
                       .keys = sessionKeys(key, hello_.nonce, *reply->challenge),
                       .clock = clock};
    try {
        offer.terms = decodeTerms(std::as_bytes(std::span(reply->text)));
        validate(offer.terms, context_.model.description());
    } catch (const Error& error) {
        return Denial{error.what()};
    }
    hello_.challenge = reply->challenge;
    giveUpOnChallenge_ = now + kChallengeTimeout + 2 * (now - clock.asked);
    send(now);
    return offer;
}

} // namespace syncscope::netcore
