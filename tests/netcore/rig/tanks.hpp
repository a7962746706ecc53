#pragma once

// A game just large enough to use every part of netcore.

#include <syncscope/netcore/game.hpp>

namespace syncscope::netcore::rig {

inline constexpr double kTankSpeed = 10; ///< Metres a second.
inline constexpr double kBlinkDistance = 20;
inline constexpr double kPositionStep = 0.01;
inline constexpr double kPositionThreshold = 0.05;

struct Tank {
    double x = 500;
    double y = 500;
    float heading = 0;
    int health = 100;
    Tick stunnedUntil;
    int level = 1;  ///< Slow.
    int plan = 0;   ///< For its team.
    int ammo = 0;   ///< For its owner.
    int secret = 0; ///< For the server.

    friend bool operator==(const Tank&, const Tank&) = default;
};

enum class Trick : std::uint8_t { None, Fire, Blink };

struct Drive {
    int dx = 0;
    int dy = 0;
    Trick trick = Trick::None;
};

struct Hit {
    EntityId victim = kNoEntity;
    int damage = 0;
};

struct Ping {
    std::int64_t serial = 0;
};

struct Tanks : Game {
    Kind<Tank> tank;
    IntentType<Drive> drive;
    EventType<Hit> hit; ///< Those of one victim and tick are merged.
    EventType<Ping> ping;

    explicit Tanks(double tickRate = 20);

    static void step(Tank& state, const Drive& input, Step& context);
};

} // namespace syncscope::netcore::rig
