#pragma once

#include "recorder/styles/faults.hpp"
#include "recorder/styles/wire.hpp"

#include <map>

namespace syncscope::styles {

/// Chooses what of the world goes into one player's snapshots.
class SnapshotEncoder {
public:
    SnapshotEncoder(const Netcode& netcode, FaultInjector& injector, std::size_t player)
        : net_(&netcode), injector_(&injector), player_(player) {}

    void acknowledge(std::optional<Tick> snapshot) { acked_ = std::max(acked_, snapshot); }

    /// Fills in the members that tell of the world.
    SnapshotMessage encode(Tick tick, World world);

private:
    /// Whether the slot is a coordinate of a skiff that has teleported since the baseline.
    [[nodiscard]] bool warpedSinceAck(const Slots& slots, std::size_t slot) const;
    [[nodiscard]] bool changedSince(Tick tick, std::size_t slot, double value) const;

    const Netcode* net_;
    FaultInjector* injector_;
    std::size_t player_;
    std::map<Tick, Slots> sent_;
    std::optional<Tick> acked_;
};

} // namespace syncscope::styles
