#include "recorder/styles/network.hpp"

#include <utility>

namespace syncscope::styles {

using namespace std::chrono_literals;

void Route::send(Micros now, InputMessage message) {
    if (now % 2s < 250ms && injector_.takesEffect(FaultId::UplinkDrops, player_)) {
        return;
    }
    const Micros departure = departureOf(now, message.header.bytes);
    up.send(departure, std::move(message));
}

Micros Route::departureOf(Micros now, std::uint32_t bytes) {
    if (injector_.takesEffect(FaultId::SpikesStayQueued, player_)) {
        // A spike every 5 s, each longer than the last.
        faultBegan_ = faultBegan_.value_or(now);
        const auto spikes = (now - *faultBegan_) / 5s;
        return std::max(now, *faultBegan_ + spikes * 5s + (spikes + 1) * 250ms);
    }
    if (injector_.takesEffect(FaultId::ResendAvalanche, player_)) {
        if (!bytesPerSecond_) {
            bytesPerSecond_ = 1.5 * bytesUp_ / toSeconds(now);
            busyUntil_ = now + 900ms;
        }
        return busyUntil_ = std::max(now, busyUntil_) + fromSeconds(bytes / *bytesPerSecond_);
    }
    bytesUp_ += bytes;
    return now;
}

void Route::send(Micros now, SnapshotMessage message) {
    constexpr std::uint32_t kTunnelMtu = 1180;
    followDetour(message.tick);
    const std::uint32_t bytes = message.header.bytes;
    if (bytes > kTunnelMtu && injector_.takesEffect(FaultId::SmallMtu, player_)) {
        return;
    }
    if (injector_.takesEffect(FaultId::NarrowLink, player_)) {
        bytesPerSecond_ = bytesPerSecond_.value_or(0.8 * bytesDown_ / toSeconds(now));
        now = busyUntil_ = std::max(now, busyUntil_) + fromSeconds(bytes / *bytesPerSecond_);
    }
    bytesDown_ += bytes;
    down.send(now, std::move(message));
}

void Route::followDetour(Tick tick) {
    const double since = static_cast<double>(tick - setup_.from) / setup_.netcode.tickRate;
    // Mixing up two players' delays shows only where they differ.
    const bool due =
        (setup_.trouble.detour && player_ == setup_.victim && since >= 0 && since < 4) ||
        injector_.strikes(FaultId::RewindByTarget, player_);
    if (std::exchange(onDetour_, due) != due) {
        netcore::DuplexModel model = model_;
        model.up.delay += due ? 130ms : 0ms;
        model.down.delay += due ? 90ms : 0ms;
        up.link.setModel(model.up);
        down.link.setModel(model.down);
    }
}

} // namespace syncscope::styles
