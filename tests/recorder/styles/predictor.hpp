#pragma once

#include "recorder/styles/faults.hpp"
#include "recorder/styles/wire.hpp"

#include <map>

namespace syncscope::styles {

/// A client's prediction of its own skiff, or of all.
class Predictor {
public:
    Predictor(const Setup& setup, FaultInjector& injector, Side& side, std::size_t player)
        : setup_(setup), net_(setup.netcode), injector_(injector), side_(side), player_(player) {}

    [[nodiscard]] bool predicts(std::size_t player) const {
        return net_.style == Style::Rollback ||
               (player == player_ && net_.style != Style::Unpredicted);
    }

    /// Runs a new input, and fills in where it led.
    void advance(Input& input, const Skiffs& drawn);
    void recordPrediction(const Input& input, const Skiffs& skiffs, bool replay);
    void takeSnapshot(const SnapshotMessage& snapshot, const World& view, const Skiffs& drawn);

    void beginFrame(Micros frameTime) {
        frameTime_ = frameTime;
        replaysInFrame_ = 0;
    }

    [[nodiscard]] const Skiffs& present() const { return present_; }

    /// Whether a move of the present is shown at once, and not faded.
    static bool snaps(const Skiff& from, const Skiff& to) {
        return from.warps != to.warps || distanceBetween(from, to) > 400;
    }

private:
    struct Predicted {
        Input input;
        Skiffs after;
    };
    struct Replay {
        std::optional<IntentSeq> first;
        std::uint32_t count = 0;
        std::vector<Predicted> changed;
    };

    bool simulate(Skiffs& skiffs, const Input& input, const Skiffs& drawn,
                  std::optional<Tick> replayingFrom);
    void followOwnerRules(const SnapshotMessage& snapshot, const Skiff& told);
    void reconcile(const SnapshotMessage& snapshot, const Skiffs& server, const Skiffs& drawn);
    Replay replay(const SnapshotMessage& snapshot, Skiffs skiffs, const Skiffs& drawn);
    [[nodiscard]] std::vector<Difference> differences(const Skiff& predicted,
                                                      const Skiff& server) const;

    const Setup& setup_;
    const Netcode& net_;
    FaultInjector& injector_;
    Side& side_;
    std::size_t player_;
    Skiffs present_;
    std::map<IntentSeq, Predicted> history_;
    std::array<Controls, kPlayers> guesses_;
    Impulse knocksApplied_;
    Micros frameTime_{};
    int replaysInFrame_ = 0;
    std::vector<Input> sinceSnapshot_; ///< Kept by a fault.
};

} // namespace syncscope::styles
