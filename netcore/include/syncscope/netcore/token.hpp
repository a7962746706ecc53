#pragma once

#include <syncscope/netcore/address.hpp>
#include <syncscope/schema/ids.hpp>

#include <string_view>
#include <vector>

namespace syncscope::netcore {

using Key = std::array<std::uint8_t, 32>;

/// From the operating system. Keys change no packet's size and nothing that is recorded, so a
/// seeded simulation may use random ones.
Key randomKey();

/// The default `entropy` of a setup. It is a marker: each Server or Client made with it draws a
/// random key of its own, so one setup can safely be used many times.
Key freshEntropy();

inline constexpr std::size_t kMaxNameBytes = 64; ///< Of a match id, and of a player's name.

/// What a matchmaker allows.
struct Grant {
    std::string matchId;
    ClientId client;
    std::string playerName;
    Address server;
    std::int64_t expiresUnixSeconds = INT64_MAX;
};

/// Lets one player connect, and connect again, until it expires. It holds that player's secret,
/// so hand it over by a private channel.
struct ConnectToken {
    Grant grant; ///< For the client to read. The server believes only the sealed copy.
    Key clientKey{};
    std::vector<std::byte> sealed;
};

/// The matchmaker's call. `serverKey` is the secret that it shares with the server. Throws an
/// Error if a name is too long.
ConnectToken makeToken(const Key& serverKey, const Grant& grant);

/// A token as one word of text, safe in a shell, a file or a URL.
std::string toText(const ConnectToken& token);

/// Throws an Error if the text is no token. Space around it is ignored.
ConnectToken parseToken(std::string_view text);

} // namespace syncscope::netcore
