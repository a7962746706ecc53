#pragma once

// The datagrams that start a session. Each ends in a tag under the token's client key.
//
//   client                                             server
//     Hello   token, nonce, description's hash   ->    keeps nothing
//                                                <-    Reply   a challenge and terms, or a denial
//     Hello   the same, and the challenge        ->    starts the epoch
//                                                <-    session packets

#include "wire/crypto.hpp"
#include "wire/game_model.hpp"
#include "wire/outbox.hpp"

namespace syncscope::netcore {

inline constexpr std::uint16_t kProtocolVersion = 2;
/// Every Hello is padded to this, and no Reply is longer.
inline constexpr std::size_t kHelloBytes = 400;
inline constexpr std::size_t kMaxReasonBytes = 200;

/// What a client must send back to prove its address.
struct Challenge {
    Epoch epoch;
    std::int64_t serverMicros = 0; ///< When it was made, counted from tick 0.
    Digest cookie{};
};

struct Hello {
    std::uint16_t version = kProtocolVersion;
    std::string sealedToken;
    Digest nonce{}; ///< New for each attempt.
    std::uint64_t gameHash = 0;
    std::int64_t clientMicros = 0;
    std::optional<Challenge> challenge;
};

struct Reply {
    std::int64_t clientMicros = 0; ///< Of the Hello that it answers.
    std::optional<Challenge> challenge;
    std::string text; ///< With a challenge the encoded terms, without one the reason.
};

/// Session packets have their first bit set.
inline bool isHandshake(Bytes datagram) {
    return datagram.empty() || (datagram[0] & std::byte{1}) == std::byte{0};
}

/// Sends and records a handshake datagram.
void sendHello(Time now, const Reporter& report, Outbox& outbox, const Address& to, const Key& key,
               Hello hello);
void sendReply(Time now, const Reporter& report, Outbox& outbox, const Address& to, const Key& key,
               const Digest& nonce, Reply reply);

/// Not yet authentic: its key is in its token.
std::optional<Hello> readHello(Bytes datagram);
bool isAuthenticHello(Bytes datagram, const Key& key);
/// Only an authentic answer to the attempt with this nonce.
std::optional<Reply> readReply(Bytes datagram, const Key& key, const Digest& nonce);

/// Records the arrival of a datagram that belongs to no session.
void reportArrival(Time now, const Reporter& report, Direction direction, const Datagram& datagram,
                   Fate fate);

struct SessionKeys {
    Key up;
    Key down;
};

/// Both sides add something fresh, so a token that is used again never repeats a key.
SessionKeys sessionKeys(const Key& clientKey, const Digest& nonce, const Challenge& challenge);

} // namespace syncscope::netcore
