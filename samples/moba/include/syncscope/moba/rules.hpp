#pragma once

// The rules that the server enforces and that clients predict or plan by.

#include <syncscope/moba/state.hpp>

#include <string_view>

namespace syncscope::netcore {
struct Step;
}

namespace syncscope::moba {

inline constexpr int kTickRate = 20;
inline constexpr double kTickSeconds = 1.0 / kTickRate;

constexpr std::int64_t ticksIn(double seconds) {
    return fromSeconds(seconds) / fromSeconds(kTickSeconds);
}

inline constexpr int kMaxPlayers = 64;
inline constexpr int kMaxLevel = 18;
inline constexpr int kMaxRank = 3;
inline constexpr int kMaxMana = 300;
inline constexpr double kHeroRadius = 0.7;
inline constexpr double kHeroSpeed = 5.5; ///< Metres a second, without boots.
inline constexpr double kAttackRange = 6;
inline constexpr double kTowerRange = 9;
inline constexpr double kHeroSight = 17;
inline constexpr double kCreepSight = 12;
inline constexpr double kBoltHalfWidth = 0.3;
inline constexpr double kKnockBackMetres = 3;
inline constexpr double kWindUpSeconds = 0.6;

/// Players are numbered from 1, and a hero's id is its player's number.
constexpr EntityId heroOf(ClientId player) {
    return {player.value};
}

constexpr bool isHero(EntityId id) {
    return id.value >= 1 && id.value <= kMaxPlayers;
}

constexpr Team teamOf(int player) {
    return player % 2 == 1 ? Team::Blue : Team::Red;
}

/// Of each five in a team, one takes the middle lane and two each of the others.
constexpr int laneOf(int player) {
    return std::array{0, 1, 2, 1, 2}[(player - 1) / 2 % 5];
}

struct Skill {
    Command command;
    int level; ///< At which it is learned.
    int mana;
    double cooldownSeconds;
    double range;
    int damage; ///< At level 1.
    Tick Hero::* ready;
};

inline constexpr Skill kBolt{Command::Bolt, 1, 25, 3, 14, 55, &Hero::boltReady};
inline constexpr Skill kShockwave{Command::Shockwave, 1, 45, 9, 5, 45, &Hero::shockwaveReady};
/// It costs no mana, so that the step need not predict mana.
inline constexpr Skill kBlink{Command::Blink, 1, 0, 12, 7, 0, &Hero::blinkReady};
inline constexpr Skill kSmite{Command::Smite, 2, 70, 14, 10, 120, &Hero::smiteReady};
inline constexpr std::array kSkills{kBolt, kShockwave, kBlink, kSmite};

struct Item {
    Command command;
    int Hero::* rank;
};

inline constexpr std::array kItems{Item{Command::Boots, &Hero::boots},
                                   Item{Command::Blade, &Hero::blade},
                                   Item{Command::Amulet, &Hero::amulet}};

constexpr int priceOf(const Item& item, const Hero& hero) {
    return 300 * (hero.*item.rank + 1);
}

constexpr int experienceToLeave(int level) {
    return 60 * level * level;
}

/// By Buff.
inline constexpr std::array kBuffEnds{&Hero::stunEnds, &Hero::silenceEnds, &Hero::slowEnds};

std::string_view nameOf(Command command);
std::string_view nameOf(Buff buff);
std::string_view nameOf(Team team);

/// Why a hero cannot use a skill in a tick, whatever its target; empty if it can.
std::string_view whyNot(const Hero& hero, const Skill& skill, Tick tick);
std::string_view whyNot(const Hero& hero, const Item& item);

/// Jumps towards `aim`, over rocks too, and starts the cooldown.
void blink(Hero& hero, Vec2 aim, Tick tick);

/// Where a hero stands in a row of its team, in metres left of the middle.
constexpr double sidestepOf(int player) {
    const int gameClient = (player - 1) / 2 % 5;
    return 1.5 * (gameClient - 2);
}

/// Puts a dead hero at its base if its time has come, and says whether it did.
bool returnToBase(Hero& hero, Tick tick);

/// One tick of a hero's own movement: the one function that both the server and its client run.
void stepHero(Hero& hero, const Input& input, netcore::Step& step);

} // namespace syncscope::moba
