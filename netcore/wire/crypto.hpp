#pragma once

// All of netcore's use of libsodium.

#include <syncscope/netcore/token.hpp>

#include <initializer_list>
#include <optional>

namespace syncscope::netcore {

using Bytes = std::span<const std::byte>;

inline constexpr std::size_t kTagBytes = 16;
using Digest = std::array<std::uint8_t, kTagBytes>;

template <std::size_t Size>
Bytes bytesOf(const std::array<std::uint8_t, Size>& values) {
    return std::as_bytes(std::span(values));
}

/// A random key in place of `freshEntropy()`; any other value as it is.
Key resolveEntropy(const Key& entropy);

/// Keyed BLAKE2b of a label, which keeps its uses apart, and the parts.
Key deriveKey(const Key& key, std::string_view label, std::initializer_list<Bytes> parts);
Digest digest(const Key& key, std::string_view label, std::initializer_list<Bytes> parts);
/// In constant time.
bool matches(const Digest& expected, Bytes given);

/// ChaCha20-Poly1305. `sealed` is `kTagBytes` longer than `plain`. Never repeat a nonce.
void seal(const Key& key, std::uint64_t nonce, Bytes header, Bytes plain,
          std::span<std::byte> sealed);
bool unseal(const Key& key, std::uint64_t nonce, Bytes header, Bytes sealed,
            std::span<std::byte> plain);

/// XChaCha20-Poly1305 under a random nonce, which goes in front.
std::vector<std::byte> sealBox(const Key& key, Bytes plain);
std::optional<std::vector<std::byte>> openBox(const Key& key, Bytes box);

/// The URL-safe alphabet, without padding.
std::string toBase64(Bytes bytes);
std::optional<std::vector<std::byte>> fromBase64(std::string_view text);

} // namespace syncscope::netcore
