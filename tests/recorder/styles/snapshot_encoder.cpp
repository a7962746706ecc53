#include "recorder/styles/snapshot_encoder.hpp"

namespace syncscope::styles {

SnapshotMessage SnapshotEncoder::encode(Tick tick, World world) {
    constexpr double kWireReach = 2048;
    const bool rounds = net_->rounding != Rounding::None;
    if (rounds) {
        const Skiff own = world.skiffs[player_];
        std::ranges::transform(world.skiffs, world.skiffs.begin(), rounded);
        if (net_->rounding == Rounding::Others) {
            world.skiffs[player_] = own;
        }
        world.bargeEast = rounded({.east = world.bargeEast}).east;
    }
    const Slots slots = slotsOf(world);
    const bool delta = net_->encoding == Encoding::Delta;
    SnapshotMessage message{.tick = tick, .meant = world};
    const bool patch = net_->encoding == Encoding::Patch;
    // Baselines are kept for a second.
    message.full = net_->encoding == Encoding::Whole || (patch ? sent_.empty() : !acked_) ||
                   (delta && static_cast<double>(tick - *acked_) > net_->tickRate);
    message.baseline = delta && !message.full ? acked_ : std::nullopt;

    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const double value = slots[slot];
        const bool own = slot / kSkiffSlots == player_;
        if (message.full && slot >= kFirstBeaconSlot &&
            injector_->strikes(FaultId::JoinerNotTold, player_)) {
            continue;
        }
        if (!own && slot < kPlayers * kSkiffSlots && slot % kSkiffSlots == East &&
            value >= kWireReach && injector_->strikes(FaultId::PlaceWraps, player_)) {
            message.changes.push_back({slot, value - 2 * kWireReach});
        } else if (message.full || own || (!delta && !patch && slot < kFirstBeaconSlot)) {
            message.changes.push_back({slot, value});
        } else if (!delta) {
            const bool once = patch || injector_->strikes(FaultId::SentOnce, player_);
            if (changedSince(once ? sent_.rbegin()->first : *acked_, slot, value)) {
                message.changes.push_back({slot, value});
            }
        } else if (injector_->strikes(FaultId::WarpResetsBaseline, player_) &&
                   warpedSinceAck(slots, slot)) {
            message.changes.push_back({slot, value, true});
        } else if (const double base = sent_.at(*acked_)[slot]; value != base) {
            message.changes.push_back({slot, rounds ? value - base : value, rounds});
        }
    }
    message.header.bytes =
        static_cast<std::uint32_t>(58 + message.changes.size() * (rounds ? 2 : 4));
    sent_[tick] = slots;
    return message;
}

bool SnapshotEncoder::warpedSinceAck(const Slots& slots, std::size_t slot) const {
    const std::size_t player = slot / kSkiffSlots;
    return player < kPlayers && slot % kSkiffSlots <= North &&
           worldOf(slots).skiffs[player].warps != worldOf(sent_.at(*acked_)).skiffs[player].warps;
}

bool SnapshotEncoder::changedSince(Tick tick, std::size_t slot, double value) const {
    return std::any_of(sent_.lower_bound(tick), sent_.end(),
                       [&](const auto& each) { return each.second[slot] != value; });
}

} // namespace syncscope::styles
