#pragma once

// What crosses the network: entities, the intent and events. game.cpp describes each member.

#include <syncscope/moba/geometry.hpp>
#include <syncscope/schema/ids.hpp>

#include <array>

namespace syncscope::moba {

enum class Team : std::uint8_t { Blue, Red };

constexpr Team enemyOf(Team team) {
    return team == Team::Blue ? Team::Red : Team::Blue;
}

/// The four skills, then the shop's three items.
enum class Command : std::uint8_t { None, Bolt, Shockwave, Blink, Smite, Boots, Blade, Amulet };

enum class Buff : std::uint8_t { Stun, Silence, Slow };

/// A minion or a tower, and the part of a hero that can be hit.
struct Body {
    double x = 0;
    double y = 0;
    double facing = 0;
    double radius = 0;
    Team team = Team::Blue;
    int health = 0;
    int maxHealth = 0;
    EntityId target = kNoEntity; ///< What it is attacking.

    [[nodiscard]] constexpr Vec2 at() const { return {x, y}; }
    [[nodiscard]] constexpr bool alive() const { return health > 0; }
    constexpr void place(Vec2 point) {
        x = point.x;
        y = point.y;
    }
};

/// Timers hold the tick at which they end, so that they change only when they start.
struct Hero {
    Body body;
    int player = 0;
    int mana = 0;
    int level = 1;
    int experience = 0;
    int gold = 0;
    int kills = 0;
    int deaths = 0;
    int boots = 0; ///< An item's rank; 0 until it is bought.
    int blade = 0;
    int amulet = 0;
    double speed = 0;
    Tick respawnsAt; ///< 0 while it lives.
    Tick stunEnds;
    Tick silenceEnds;
    Tick slowEnds;
    Tick windUpEnds;
    Tick boltReady;
    Tick shockwaveReady;
    Tick blinkReady;
    Tick smiteReady;
};

/// By team.
struct Score {
    std::array<int, 2> kills{};
    std::array<int, 2> towers{};
};

/// What a player asks for in one tick.
struct Input {
    bool walking = false;
    Vec2 goal;
    EntityId target = kNoEntity; ///< Of basic attacks and of Smite.
    Command command = Command::None;
    Vec2 aim;

    friend bool operator==(const Input&, const Input&) = default;
};

/// Sent when a hero deals or takes it.
struct Damage {
    EntityId target = kNoEntity;
    EntityId hero = kNoEntity; ///< Who dealt it; nobody for minions and towers.
    int amount = 0;
    bool critical = false;
};

/// A skill took effect along a line, or around `from`.
struct Cast {
    Command skill = Command::None;
    Vec2 from;
    Vec2 to;
    bool hit = false;
};

/// Of a hero or a tower.
struct Kill {
    EntityId victim = kNoEntity;
    Team team = Team::Blue; ///< The victim's.
    EntityId hero = kNoEntity;
};

struct BuffChange {
    EntityId target = kNoEntity;
    Buff buff = Buff::Stun;
    bool added = false;
};

} // namespace syncscope::moba
