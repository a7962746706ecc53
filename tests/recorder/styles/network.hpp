#pragma once

#include "recorder/styles/channel.hpp"
#include "recorder/styles/faults.hpp"
#include "recorder/styles/wire.hpp"

namespace syncscope::styles {

/// The network between the server and one player, with the faults that are the network's.
class Route {
public:
    Route(const Setup& setup, FaultInjector& injector, std::size_t player,
          const netcore::DuplexModel& model, netcore::Random& seeds)
        : up(model.up, seeds.next(), setup.netcode.isRoom),
          down(model.down, seeds.next(), setup.netcode.isRoom), setup_(setup), injector_(injector),
          player_(player), model_(model) {}

    void send(Micros now, InputMessage message);
    void send(Micros now, SnapshotMessage message);

    Channel<InputMessage> up;
    Channel<SnapshotMessage> down;

private:
    /// When a fault of the uplink lets a message go.
    Micros departureOf(Micros now, std::uint32_t bytes);
    void followDetour(Tick tick);

    const Setup& setup_;
    FaultInjector& injector_;
    std::size_t player_;
    netcore::DuplexModel model_;
    bool onDetour_ = false;
    double bytesDown_ = 0; ///< Before the link narrowed.
    std::optional<double> bytesPerSecond_;
    Micros busyUntil_{};
    double bytesUp_ = 0;
    std::optional<Micros> faultBegan_;
};

} // namespace syncscope::styles
