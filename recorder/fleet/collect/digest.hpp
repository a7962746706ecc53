#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace syncscope::recorder::collect {

/// Call it before any other function of libsodium.
void startSodium();

/// 64 bits of the BLAKE2b hash of bytes that come in parts. Names of files are made of these, so it
/// is the same on every machine and in every version.
class Digest {
public:
    Digest();
    ~Digest();

    Digest& add(std::string_view bytes);
    /// Once only.
    std::uint64_t finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

inline std::uint64_t digestOf(std::string_view bytes) {
    return Digest().add(bytes).finish();
}

} // namespace syncscope::recorder::collect
