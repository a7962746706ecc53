#pragma once

#include <syncscope/moba/host.hpp>
#include <syncscope/moba/seat.hpp>

#include <deque>

namespace syncscope::moba {

/// Runs the sides that one program holds, on one thread: a host, some seats, or both.
class Stage {
public:
    explicit Stage(std::unique_ptr<Network> network) : network_(std::move(network)) {}

    Network& network() { return *network_; }
    Host& addHost(netcore::SocketId socket, HostSetup setup, Tap* tap);
    Seat& addSeat(SeatSetup setup, std::unique_ptr<Player> player, Tap* tap);

    Host& host() { return *host_; }
    std::deque<Seat>& seats() { return seats_; }

    /// Does the work that is due, without waiting.
    void pump();
    /// Plays for a while, or until it is over.
    void run(Micros duration);
    /// Whether the host has played its last tick or, without one, all seats have left.
    [[nodiscard]] bool isOver() const;

    /// Stops play, lets what is in flight arrive, and disconnects every side.
    void finish();

private:
    [[nodiscard]] Micros nextWake() const;
    void drain();

    std::unique_ptr<Network> network_;
    std::optional<Host> host_;
    std::deque<Seat> seats_;
};

} // namespace syncscope::moba
