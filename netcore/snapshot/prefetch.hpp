#pragma once

#include <cstddef>
#include <span>

namespace syncscope::netcore {

/// A game's own work pushes netcore's state out of the cache between calls. Asked for together, it
/// comes back in a fraction of the time that it takes to miss each line in turn.
template <class Items>
[[gnu::always_inline]] inline void prefetch(const Items& items) {
    constexpr std::size_t kLineBytes = 64;
    const auto bytes = std::as_bytes(std::span(items.data(), items.size()));
    for (std::size_t at = 0; at < bytes.size(); at += kLineBytes) {
#ifdef __GNUC__
        __builtin_prefetch(&bytes[at]);
#endif
    }
}

} // namespace syncscope::netcore
