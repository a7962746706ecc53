#pragma once

#include <syncscope/moba/state.hpp>
#include <syncscope/netcore/game.hpp>

namespace syncscope::moba {

/// 16 bits across the arena.
inline constexpr double kPositionStep = 0.002;
/// A smaller move need not be sent at once.
inline constexpr double kPositionThreshold = 0.02;

/// The game as netcore and recordings know it.
struct Moba : netcore::Game {
    Moba();

    netcore::Kind<Hero> hero;
    netcore::Kind<Body> minion;
    netcore::Kind<Body> tower;
    netcore::Kind<Score> score;
    netcore::IntentType<Input> input;
    netcore::EventType<Damage> damage;
    netcore::EventType<Cast> cast;
    netcore::EventType<Kill> kill;
    netcore::EventType<BuffChange> buff;
};

/// The one instance, which never changes.
const Moba& game();

} // namespace syncscope::moba
