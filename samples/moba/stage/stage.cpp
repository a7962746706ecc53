#include <syncscope/moba/stage.hpp>

namespace syncscope::moba {

Host& Stage::addHost(netcore::SocketId socket, HostSetup setup, Tap* tap) {
    return host_.emplace(*network_, socket, std::move(setup), tap);
}

Seat& Stage::addSeat(SeatSetup setup, std::unique_ptr<Player> player, Tap* tap) {
    return seats_.emplace_back(*network_, std::move(setup), std::move(player), tap);
}

void Stage::pump() {
    for (Seat& seat : seats_) {
        seat.pump();
    }
    if (host_) {
        host_->pump();
    }
}

void Stage::run(Micros duration) {
    const Micros end = network_->now() + duration;
    while (!isOver() && network_->now() < end) {
        network_->waitUntil(std::min(end, nextWake()));
        pump();
    }
}

bool Stage::isOver() const {
    return host_ ? host_->isOver() : std::ranges::all_of(seats_, &Seat::hasLeft);
}

void Stage::finish() {
    for (Seat& seat : seats_) {
        seat.stop();
    }
    if (host_) {
        host_->stop();
        drain();
        host_->close("the match is over");
        drain();
    }
    for (Seat& seat : seats_) {
        seat.leave();
    }
    drain();
}

Micros Stage::nextWake() const {
    Micros wake = host_ ? host_->nextWake() : Micros::max();
    for (const Seat& seat : seats_) {
        wake = std::min(wake, seat.nextWake());
    }
    return wake;
}

/// Datagrams cut off in flight would look like loss in the recording.
void Stage::drain() {
    constexpr Micros kPatience = std::chrono::seconds(1);
    const Micros end = network_->now() + kPatience;
    while (network_->now() < end) {
        // The second round takes what the host sent in the first.
        pump();
        pump();
        if (nextWake() > end) {
            return;
        }
        network_->waitUntil(nextWake());
    }
}

} // namespace syncscope::moba
