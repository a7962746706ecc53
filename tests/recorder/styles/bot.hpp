#pragma once

#include "recorder/styles/world.hpp"

#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::styles {

/// A player who roams, rides the barge, rams the others and rests, by what the screen shows.
class Bot {
public:
    Bot(std::size_t player, std::uint64_t seed) : player_(player), random_(seed) {}

    Controls controlsAt(double seconds, const World& screen);

private:
    enum class Goal : std::uint8_t { Roam, Ride, Ram, Rest };

    std::size_t player_;
    netcore::Random random_;
    Goal goal_ = Goal::Rest;
    Skiff waypoint_;
    std::size_t rival_ = 0;
    double goalUntil_ = 0;
    double controlsUntil_ = 0;
    Controls controls_;
};

} // namespace syncscope::styles
