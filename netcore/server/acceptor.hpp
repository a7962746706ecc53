#pragma once

#include "server/context.hpp"
#include "wire/handshake.hpp"

#include <map>

namespace syncscope::netcore {

/// A client that has proven its token and its address.
struct Admission {
    Grant grant;
    Epoch epoch;
    SessionKeys keys;
    Micros roundTrip{};
};

/// The server's side of the handshake. It keeps nothing for a client until it admits it.
class Acceptor {
public:
    /// Why the server has no place for a client just now; empty if it has one.
    using AdmissionCheck = std::function<std::string(ClientId)>;

    Acceptor(ServerContext& context, Time start, AdmissionCheck check);

    /// Records the datagram and answers it.
    std::optional<Admission> receive(Time now, const Datagram& datagram);

private:
    [[nodiscard]] std::string reasonToDeny(Time now, const Hello& hello, const Grant& grant) const;
    [[nodiscard]] Digest cookieFor(const Address& peer, ClientId client, const Hello& hello,
                                   const Challenge& challenge) const;
    [[nodiscard]] Challenge latestOf(ClientId client) const;
    Fate checkChallengeResponse(Time now, const Address& peer, ClientId client, const Hello& hello);

    ServerContext& context_;
    Time start_;
    AdmissionCheck check_;
    std::uint64_t gameHash_;
    std::string terms_;
    std::map<ClientId, Challenge> admitted_; ///< The latest of each client.
};

} // namespace syncscope::netcore
