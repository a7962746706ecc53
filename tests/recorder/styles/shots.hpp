#pragma once

// The harpoon: an action that the client starts, and the server judges with lag compensation.
// It changes nothing in the world.

#include "recorder/styles/faults.hpp"
#include "recorder/styles/wire.hpp"

#include <map>
#include <set>

namespace syncscope::styles {

/// The server's half.
class ShotJudge {
public:
    ShotJudge(const Netcode& netcode, FaultInjector& injector, Side& side, std::uint64_t seed)
        : net_(netcode), injector_(injector), side_(side), random_(seed) {}

    void remember(Tick tick, const Skiffs& skiffs) { history_[tick] = skiffs; }
    /// `input` must have a shot, and `tick` is the step under way.
    ShotResult judge(std::size_t player, const Input& input, Tick tick);

private:
    bool hitsInThePast(std::size_t player, const Input& input, Tick tick);
    [[nodiscard]] Skiff skiffAt(std::size_t player, double tick) const;

    const Netcode& net_;
    FaultInjector& injector_;
    Side& side_;
    netcore::Random random_;
    std::map<Tick, Skiffs> history_;
    std::array<double, kPlayers> ticksBehind_{}; ///< Each player's view, at its last shot.
    EventId lastEvent_;
};

/// A client's half.
class Shooter {
public:
    Shooter(const Netcode& netcode, FaultInjector& injector, Side& side, std::size_t player,
            std::uint64_t seed)
        : net_(netcode), injector_(injector), side_(side), player_(player), random_(seed) {}

    /// Now and then, adds a shot to a new input.
    void maybeFire(Input& input, std::optional<double> renderTick);
    void takeResults(const SnapshotMessage& snapshot, Time arrival);
    /// Ends the shot whose animation is over.
    void animate();

private:
    struct Playing {
        IntentSeq input;
        Tick tick;
        Time until;
        bool answered = false;
    };

    void showPredictedSplash();
    void recordPhase(ActionPhase phase, std::string_view reason = {});

    const Netcode& net_;
    FaultInjector& injector_;
    Side& side_;
    std::size_t player_;
    netcore::Random random_;
    ActionId lastShot_;
    std::optional<Playing> playing_;
    std::set<EventId> shown_;
};

} // namespace syncscope::styles
