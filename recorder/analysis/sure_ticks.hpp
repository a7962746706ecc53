#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// A client without the server's ticks is judged if packets or values confirm this share of them.
/// The rest then lie between confirmed ones, or have values that the server never had.
inline constexpr double kLeastConfirmedTicks = 0.8;

/// Whether a client's states can be held against the server's by their ticks alone.
inline bool hasSureTicks(const Side& client) {
    return client.tickPlacement.confirmed >= kLeastConfirmedTicks;
}

} // namespace syncscope::recorder
