#pragma once

// The game: skiffs on a walled pond, with a barge that carries them. Lengths are in centimetres.

#include "recorder/styles/setup.hpp"

#include <optional>
#include <span>

namespace syncscope::styles {

inline constexpr float kPondEast = 3600;
inline constexpr float kPondNorth = 2400;
inline constexpr float kBargeNorth = 1200;
inline constexpr std::size_t kBeacons = 5;

// The resolution of a wire that rounds.
inline constexpr float kPlaceStep = 0.125F;
inline constexpr float kSpeedStep = 0.25F;
inline constexpr float kHeadingStep = 360.0F / 4096;

struct Skiff {
    float east = 0;
    float north = 0;
    float speedEast = 0;
    float speedNorth = 0;
    float heading = 0; ///< Degrees from east, from 0 to 360.
    int boostWaitMs = 0;
    int hull = 100;
    int warps = 0; ///< Counts its teleports, so that clients know of them.

    friend bool operator==(const Skiff&, const Skiff&) = default;
};

using Skiffs = std::array<Skiff, kPlayers>;

struct World {
    Skiffs skiffs;
    float bargeEast = 0;
    std::array<int, kBeacons> beaconCharges{};

    friend bool operator==(const World&, const World&) = default;
};

struct Controls {
    int throttle = 0; ///< From 0 to 4.
    int rudder = 0;   ///< From -4 to 4.
    bool boost = false;

    friend bool operator==(const Controls&, const Controls&) = default;
};

struct Input {
    IntentSeq number;
    double tick = 0; ///< The tick that it is for, or a guess. Both sides place the barge by it.
    Micros duration{};
    Controls controls;
    Controls previous; ///< Of the input before, for a fault that sends only what changed.
    std::optional<ActionId> shot;
    std::optional<double> viewTick; ///< With a shot, where the others are drawn in the past.
    Skiff pose;                     ///< Where it led on the client. Only Style::Owned sends it.
    bool bumped = false; ///< On the client. It is never sent: it tells whether a fault took effect.
};

struct Rules {
    double tickRate = 30;
    bool roundsEachStep = false;
    float drag = 1.8F;    ///< A second.
    float turnRate = 200; ///< Degrees a second.
    int boostWaitMs = 1800;
    bool countsWaitDown = true;
    float turningBoost = 1; ///< How much stronger a boost is while the rudder is over.
    bool bargeCarries = true;
    bool dragsPerInput = false; ///< As if each lasted a sixtieth of a second.
    float wallInset = 0;
    bool multipliesByInverse = false; ///< In place of a division, which changes the last bit.
};

Rules rulesOf(const Netcode& netcode);

/// What moved a skiff in a step, beside its controls.
struct Contact {
    float carried = 0;
    float pushed = 0;
    std::size_t pushedBy = 0;
};

/// Runs one input. It bumps into all of `bodies` but the one at `self`.
Contact step(Skiff& skiff, const Input& input, const Rules& rules, std::span<const Skiff> bodies,
             std::size_t self);

float bargeEastAt(double seconds);
Skiff rounded(Skiff skiff);
/// What is not a real keeps the value of `from`.
Skiff blend(Skiff from, const Skiff& to, float share);
float distanceBetween(const Skiff& a, const Skiff& b);
float wrapHeading(float degrees);
/// The short way round.
float turnBetween(float from, float to);

} // namespace syncscope::styles
