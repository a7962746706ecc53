#include "recorder/styles/world.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::styles {
namespace {

constexpr float kThrustPerNotch = 300;
constexpr float kBoostSpeed = 550;
constexpr float kRestSpeed = 12;
constexpr float kSkiffWidth = 130;
constexpr float kBargeReach = 380;

float roundTo(float value, float step) {
    return std::round(value / step) * step + 0.0F; // The sum makes -0 into 0, as a wire does.
}

void accelerate(Skiff& skiff, const Input& input, const Rules& rules, float seconds) {
    const auto ms = static_cast<int>(std::lround(toMillis(input.duration)));
    skiff.boostWaitMs = std::max(0, skiff.boostWaitMs - (rules.countsWaitDown ? ms : 0));
    float gain = kThrustPerNotch * static_cast<float>(input.controls.throttle) * seconds;
    if (input.controls.boost && skiff.boostWaitMs == 0) {
        gain += kBoostSpeed * (input.controls.rudder != 0 ? rules.turningBoost : 1);
        skiff.boostWaitMs = rules.boostWaitMs;
    }
    const float radians = skiff.heading * std::numbers::pi_v<float> / 180;
    const float damping = 1 + rules.drag * (rules.dragsPerInput ? 1.0F / 60 : seconds);
    const auto damped = [&](float speed) {
        return rules.multipliesByInverse ? speed * (1 / damping) : speed / damping;
    };
    skiff.speedEast = damped(skiff.speedEast + gain * std::cos(radians));
    skiff.speedNorth = damped(skiff.speedNorth + gain * std::sin(radians));
    if (gain == 0 && std::hypot(skiff.speedEast, skiff.speedNorth) < kRestSpeed) {
        skiff.speedEast = skiff.speedNorth = 0;
    }
}

void stopAtWall(float& place, float& speed, float length, float inset) {
    if (place < inset || place > length - inset) {
        place = std::clamp(place, inset, length - inset);
        speed = 0;
    }
}

} // namespace

Rules rulesOf(const Netcode& netcode) {
    return {.tickRate = netcode.tickRate, .roundsEachStep = netcode.rounding == Rounding::EachStep};
}

Contact step(Skiff& skiff, const Input& input, const Rules& rules, std::span<const Skiff> bodies,
             std::size_t self) {
    const auto seconds = static_cast<float>(toSeconds(input.duration));
    accelerate(skiff, input, rules, seconds);
    skiff.heading = wrapHeading(
        skiff.heading + rules.turnRate * static_cast<float>(input.controls.rudder) / 4 * seconds);
    skiff.east += skiff.speedEast * seconds;
    skiff.north += skiff.speedNorth * seconds;

    Contact contact;
    const double end = input.tick / rules.tickRate;
    if (const float barge = bargeEastAt(end); rules.bargeCarries &&
                                              std::abs(skiff.east - barge) < kBargeReach &&
                                              std::abs(skiff.north - kBargeNorth) < kBargeReach) {
        const float carried = barge - bargeEastAt(end - seconds);
        skiff.east += carried;
        contact.carried = std::abs(carried);
    }
    for (std::size_t other = 0; other < bodies.size(); ++other) {
        const float apart = distanceBetween(skiff, bodies[other]);
        if (other != self && apart > 0 && apart < kSkiffWidth) {
            const float push = (kSkiffWidth - apart) / 2;
            skiff.east += (skiff.east - bodies[other].east) / apart * push;
            skiff.north += (skiff.north - bodies[other].north) / apart * push;
            contact.pushed += push;
            contact.pushedBy = other;
        }
    }
    stopAtWall(skiff.east, skiff.speedEast, kPondEast, rules.wallInset);
    stopAtWall(skiff.north, skiff.speedNorth, kPondNorth, rules.wallInset);
    if (rules.roundsEachStep) {
        skiff = rounded(skiff);
    }
    return contact;
}

float bargeEastAt(double seconds) {
    constexpr double kLapSeconds = 22;
    return static_cast<float>(kPondEast / 2 +
                              900 * std::sin(2 * std::numbers::pi * seconds / kLapSeconds));
}

Skiff rounded(Skiff skiff) {
    skiff.east = roundTo(skiff.east, kPlaceStep);
    skiff.north = roundTo(skiff.north, kPlaceStep);
    skiff.speedEast = roundTo(skiff.speedEast, kSpeedStep);
    skiff.speedNorth = roundTo(skiff.speedNorth, kSpeedStep);
    skiff.heading = wrapHeading(roundTo(skiff.heading, kHeadingStep));
    return skiff;
}

Skiff blend(Skiff from, const Skiff& to, float share) {
    from.east = std::lerp(from.east, to.east, share);
    from.north = std::lerp(from.north, to.north, share);
    from.speedEast = std::lerp(from.speedEast, to.speedEast, share);
    from.speedNorth = std::lerp(from.speedNorth, to.speedNorth, share);
    from.heading = wrapHeading(from.heading + share * turnBetween(from.heading, to.heading));
    return from;
}

float distanceBetween(const Skiff& a, const Skiff& b) {
    return std::hypot(a.east - b.east, a.north - b.north);
}

float wrapHeading(float degrees) {
    const float wrapped = degrees - 360 * std::floor(degrees / 360);
    return wrapped < 360 ? wrapped : 0;
}

float turnBetween(float from, float to) {
    return std::remainder(to - from, 360.0F);
}

} // namespace syncscope::styles
