#pragma once

// The server's side of tokens, and the terms of a session: all that is in control.capnp.

#include "wire/crypto.hpp"

#include <syncscope/netcore/settings.hpp>

namespace syncscope::netcore {

inline constexpr std::size_t kMaxSealedTokenBytes = 300;

/// The grant and the client's key, if `serverKey` sealed these bytes.
std::optional<ConnectToken> openToken(const Key& serverKey, Bytes sealed);

std::vector<std::byte> encodeTerms(const SessionSettings& settings);
/// Throws an Error if they are malformed.
SessionSettings decodeTerms(Bytes bytes);

} // namespace syncscope::netcore
