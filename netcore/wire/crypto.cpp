#include "wire/crypto.hpp"

#include <syncscope/schema/error.hpp>

#include <sodium.h>

#include <algorithm>

namespace syncscope::netcore {
namespace {

constexpr std::size_t kBoxNonceBytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr int kBase64Variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

void startSodium() {
    static const bool started = sodium_init() >= 0;
    if (!started) {
        throw Error("libsodium could not start: the system has no source of random numbers");
    }
}

const unsigned char* sodiumIn(Bytes bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* sodiumOut(std::span<std::byte> bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

template <class Result>
Result keyedHash(const Key& key, std::string_view label, std::initializer_list<Bytes> parts) {
    startSodium();
    Result result{};
    crypto_generichash_state state;
    crypto_generichash_init(&state, key.data(), key.size(), result.size());
    const auto add = [&state](Bytes part) {
        // With the lengths hashed too, no two lists of parts give the same input.
        const std::array size{static_cast<unsigned char>(part.size()),
                              static_cast<unsigned char>(part.size() >> 8)};
        crypto_generichash_update(&state, size.data(), size.size());
        crypto_generichash_update(&state, sodiumIn(part), part.size());
    };
    add(std::as_bytes(std::span(label)));
    std::ranges::for_each(parts, add);
    crypto_generichash_final(&state, result.data(), result.size());
    return result;
}

auto packetNonce(std::uint64_t number) {
    std::array<unsigned char, crypto_aead_chacha20poly1305_ietf_NPUBBYTES> nonce{};
    for (std::size_t byte = 0; byte < sizeof number; ++byte) {
        nonce[byte] = static_cast<unsigned char>(number >> (8 * byte));
    }
    return nonce;
}

} // namespace

Key randomKey() {
    startSodium();
    Key key;
    randombytes_buf(key.data(), key.size());
    return key;
}

Key freshEntropy() {
    // Random itself, so that it equals no value that a program chooses.
    static const Key marker = randomKey();
    return marker;
}

Key resolveEntropy(const Key& entropy) {
    return entropy == freshEntropy() ? randomKey() : entropy;
}

Key deriveKey(const Key& key, std::string_view label, std::initializer_list<Bytes> parts) {
    return keyedHash<Key>(key, label, parts);
}

Digest digest(const Key& key, std::string_view label, std::initializer_list<Bytes> parts) {
    return keyedHash<Digest>(key, label, parts);
}

bool matches(const Digest& expected, Bytes given) {
    return given.size() == expected.size() &&
           sodium_memcmp(expected.data(), given.data(), expected.size()) == 0;
}

void seal(const Key& key, std::uint64_t nonce, Bytes header, Bytes plain,
          std::span<std::byte> sealed) {
    crypto_aead_chacha20poly1305_ietf_encrypt(sodiumOut(sealed), nullptr, sodiumIn(plain),
                                              plain.size(), sodiumIn(header), header.size(),
                                              nullptr, packetNonce(nonce).data(), key.data());
}

bool unseal(const Key& key, std::uint64_t nonce, Bytes header, Bytes sealed,
            std::span<std::byte> plain) {
    return crypto_aead_chacha20poly1305_ietf_decrypt(
               sodiumOut(plain), nullptr, nullptr, sodiumIn(sealed), sealed.size(),
               sodiumIn(header), header.size(), packetNonce(nonce).data(), key.data()) == 0;
}

std::vector<std::byte> sealBox(const Key& key, Bytes plain) {
    startSodium();
    std::vector<std::byte> box(kBoxNonceBytes + plain.size() + kTagBytes);
    randombytes_buf(box.data(), kBoxNonceBytes);
    crypto_aead_xchacha20poly1305_ietf_encrypt(sodiumOut(box) + kBoxNonceBytes, nullptr,
                                               sodiumIn(plain), plain.size(), nullptr, 0, nullptr,
                                               sodiumIn(box), key.data());
    return box;
}

std::optional<std::vector<std::byte>> openBox(const Key& key, Bytes box) {
    startSodium();
    if (box.size() <= kBoxNonceBytes + kTagBytes) {
        return std::nullopt;
    }
    const Bytes sealed = box.subspan(kBoxNonceBytes);
    std::vector<std::byte> plain(sealed.size() - kTagBytes);
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(sodiumOut(plain), nullptr, nullptr,
                                                   sodiumIn(sealed), sealed.size(), nullptr, 0,
                                                   sodiumIn(box), key.data()) != 0) {
        return std::nullopt;
    }
    return plain;
}

std::string toBase64(Bytes bytes) {
    std::string text(sodium_base64_encoded_len(bytes.size(), kBase64Variant), '\0');
    sodium_bin2base64(text.data(), text.size(), sodiumIn(bytes), bytes.size(), kBase64Variant);
    text.pop_back(); // The terminator.
    return text;
}

std::optional<std::vector<std::byte>> fromBase64(std::string_view text) {
    std::vector<std::byte> bytes(text.size() + 1);
    std::size_t size = 0;
    if (text.empty() || sodium_base642bin(sodiumOut(bytes), bytes.size(), text.data(), text.size(),
                                          " \t\r\n", &size, nullptr, kBase64Variant) != 0) {
        return std::nullopt;
    }
    bytes.resize(size);
    return bytes;
}

} // namespace syncscope::netcore
