#include "recorder/styles/bot.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::styles {

Controls Bot::controlsAt(double seconds, const World& screen) {
    if (seconds >= goalUntil_) {
        constexpr std::array kGoals{Goal::Roam, Goal::Roam, Goal::Ride, Goal::Ride,
                                    Goal::Ram,  Goal::Ram,  Goal::Rest};
        goal_ = kGoals[random_.below(kGoals.size())];
        goalUntil_ = seconds + random_.between(2, goal_ == Goal::Rest ? 3 : 5);
        waypoint_.east = static_cast<float>(random_.between(0, kPondEast));
        waypoint_.north = static_cast<float>(random_.between(0, kPondNorth));
        rival_ = (player_ + 1 + random_.below(kPlayers - 1)) % kPlayers;
    }
    if (seconds < controlsUntil_) {
        return controls_;
    }
    controlsUntil_ = seconds + random_.between(0.08, 0.3);

    const Skiff& own = screen.skiffs[player_];
    const Skiff target = goal_ == Goal::Ram    ? screen.skiffs[rival_]
                         : goal_ == Goal::Ride ? Skiff{screen.bargeEast, kBargeNorth}
                                               : waypoint_;
    const float away = distanceBetween(own, target);
    const float bearing = std::atan2(target.north - own.north, target.east - own.east);
    const float turn = turnBetween(own.heading, bearing * 180 / std::numbers::pi_v<float>);
    controls_ = {};
    if (goal_ != Goal::Rest && (goal_ == Goal::Ram || away > 280)) {
        controls_ = {.throttle = std::abs(turn) < 50 ? 4 : 1,
                     .rudder = std::clamp(static_cast<int>(turn / 12), -4, 4),
                     .boost = away > 700 && std::abs(turn) < 40 && random_.chance(0.4)};
    }
    return controls_;
}

} // namespace syncscope::styles
