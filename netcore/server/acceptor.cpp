#include "server/acceptor.hpp"

#include "wire/control.hpp"

#include <fmt/format.h>

namespace syncscope::netcore {
namespace {

constexpr Micros kChallengeLife = std::chrono::seconds(15);

} // namespace

Acceptor::Acceptor(ServerContext& context, Time start, AdmissionCheck check)
    : context_(context), start_(start), check_(std::move(check)),
      gameHash_(wireHash(context.model.description())) {
    for (const std::byte byte : encodeTerms(context.settings().session)) {
        terms_.push_back(static_cast<char>(byte));
    }
}

std::optional<Admission> Acceptor::receive(Time now, const Datagram& datagram) {
    const auto hello = readHello(datagram.bytes);
    const auto token =
        hello ? openToken(context_.setup.key, std::as_bytes(std::span(hello->sealedToken)))
              : std::nullopt;
    if (!token || !isAuthenticHello(datagram.bytes, token->clientKey)) {
        ++(hello ? context_.dropped.forged : context_.dropped.malformed);
        reportArrival(now, {context_.tap}, Direction::Up, datagram, Fate::Refused);
        return std::nullopt;
    }

    const ClientId client = token->grant.client;
    const Epoch next{latestOf(client).epoch.value + 1};
    const Reporter report{context_.tap, client, hello->challenge ? hello->challenge->epoch : next};
    const Micros serverTime = now - context_.tickZero;
    Fate fate = hello->challenge ? checkChallengeResponse(now, datagram.peer, client, *hello)
                                 : Fate::Accepted;
    Reply reply{.clientMicros = hello->clientMicros};
    if (fate == Fate::Accepted) {
        reply.text = reasonToDeny(now, *hello, token->grant);
        fate = reply.text.empty() ? Fate::Accepted : Fate::Refused;
    }
    reportArrival(now, report, Direction::Up, datagram, fate);

    if (!reply.text.empty()) {
        ++context_.dropped.denied;
        report(Notice{.time = now, .topic = "connect-refused", .text = reply.text});
    } else if (fate != Fate::Accepted) {
        return std::nullopt;
    } else if (const auto& answer = hello->challenge) {
        admitted_[client] = *answer;
        return Admission{.grant = token->grant,
                         .epoch = next,
                         .keys = sessionKeys(token->clientKey, hello->nonce, *answer),
                         .roundTrip = serverTime - Micros(answer->serverMicros)};
    } else {
        reply.challenge = {.epoch = next, .serverMicros = serverTime.count()};
        reply.challenge->cookie = cookieFor(datagram.peer, client, *hello, *reply.challenge);
        reply.text = terms_;
    }
    sendReply(now, report, context_.outbox, datagram.peer, token->clientKey, hello->nonce, reply);
    return std::nullopt;
}

std::string Acceptor::reasonToDeny(Time now, const Hello& hello, const Grant& grant) const {
    if (hello.version != kProtocolVersion) {
        return fmt::format("the client uses protocol version {} and the server version {}; "
                           "build both with the same version of netcore",
                           hello.version, kProtocolVersion);
    }
    if (grant.matchId != context_.setup.matchId) {
        return "the connect token is for another match";
    }
    const auto running = std::chrono::floor<std::chrono::seconds>(now - start_);
    if (context_.setup.unixSeconds + running.count() >= grant.expiresUnixSeconds) {
        return "the connect token has expired";
    }
    if (hello.gameHash != gameHash_) {
        return fmt::format("the client's game description ({:016x}) differs from the server's "
                           "({:016x}); run the same version on both",
                           hello.gameHash, gameHash_);
    }
    return check_(grant.client);
}

Digest Acceptor::cookieFor(const Address& peer, ClientId client, const Hello& hello,
                           const Challenge& challenge) const {
    BitWriter facts;
    facts.fixed(peer.family, 8);
    facts.bytes(peer.host);
    facts.fixed(peer.port, 16);
    facts.fixed(client.value, 32);
    facts.fixed(challenge.epoch.value, 32);
    facts.fixed(challenge.serverMicros, 64);
    return digest(context_.setup.entropy, "cookie", {bytesOf(hello.nonce), facts.written()});
}

Challenge Acceptor::latestOf(ClientId client) const {
    const auto found = admitted_.find(client);
    return found == admitted_.end() ? Challenge{} : found->second;
}

Fate Acceptor::checkChallengeResponse(Time now, const Address& peer, ClientId client,
                                      const Hello& hello) {
    const Challenge& answer = *hello.challenge;
    if (!matches(cookieFor(peer, client, hello, answer), bytesOf(answer.cookie))) {
        ++context_.dropped.forged;
        return Fate::Refused;
    }
    // A challenge names its epoch, and so can start a session only once.
    const Challenge latest = latestOf(client);
    if (answer.epoch.value != latest.epoch.value + 1 ||
        now - context_.tickZero - Micros(answer.serverMicros) > kChallengeLife) {
        ++context_.dropped.replayed;
        return answer.cookie == latest.cookie ? Fate::Duplicate : Fate::Stale;
    }
    return Fate::Accepted;
}

} // namespace syncscope::netcore
