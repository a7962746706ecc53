#include "fleet/collect/digest.hpp"

#include <syncscope/schema/error.hpp>

#include <sodium.h>

#include <array>

namespace syncscope::recorder::collect {

struct Digest::State {
    crypto_generichash_state hash;
};

void startSodium() {
    static const bool started = sodium_init() >= 0;
    if (!started) {
        throw Error("libsodium cannot start");
    }
}

Digest::Digest() : state_(std::make_unique<State>()) {
    startSodium();
    crypto_generichash_init(&state_->hash, nullptr, 0, crypto_generichash_BYTES_MIN);
}

Digest::~Digest() = default;

Digest& Digest::add(std::string_view bytes) {
    crypto_generichash_update(&state_->hash, reinterpret_cast<const unsigned char*>(bytes.data()),
                              bytes.size());
    return *this;
}

std::uint64_t Digest::finish() {
    std::array<unsigned char, crypto_generichash_BYTES_MIN> bytes{};
    crypto_generichash_final(&state_->hash, bytes.data(), bytes.size());
    std::uint64_t number = 0;
    for (std::size_t index = 0; index < sizeof number; ++index) {
        number = number << 8U | bytes[index];
    }
    return number;
}

} // namespace syncscope::recorder::collect
