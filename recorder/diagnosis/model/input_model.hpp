#pragma once

#include "diagnosis/model/claimed_poses.hpp"

namespace syncscope::recorder::diagnosis {

/// How often something held, out of the times it was looked at.
struct Tally {
    std::size_t yes = 0;
    std::size_t all = 0;

    void add(bool holds) {
        yes += holds ? 1 : 0;
        ++all;
    }
    [[nodiscard]] bool mostly() const { return 2 * yes > all; }
    [[nodiscard]] bool atLeast(double share) const {
        return all > 0 && static_cast<double>(yes) >= share * static_cast<double>(all);
    }
};

/// How a game numbers, times and runs its players' inputs.
class InputModel {
public:
    /// `driven` are the entities that the client's inputs move.
    void learn(const AnalysisWindow& window, std::span<const EntityId> driven);

    /// Whether any record has shown their numbers, the inputs themselves, or the ticks that ran
    /// them.
    [[nodiscard]] bool seen() const { return byOne_.all > 0; }
    [[nodiscard]] bool seenMade() const { return timed_.all > 0; }
    [[nodiscard]] bool seenRunning() const { return oneATick_.all + acksKeepStep_.all > 0; }
    /// Whether the server has said what it ran, and so would have named a substitute.
    [[nodiscard]] bool seenApplied() const { return oneATick_.all > 0; }
    /// One input for each tick, as against commands that run as they arrive.
    [[nodiscard]] bool tickLocked() const;
    /// Or so it may be, on a link too bad for the snapshots to show it.
    [[nodiscard]] bool mayBeTickLocked() const {
        return tickLocked() || acksKeepStep_.atLeast(kTickLockedShareOfSnapshots / 2);
    }
    /// Each names the tick that it is meant for.
    [[nodiscard]] bool addressed() const { return addressed_.mostly(); }
    [[nodiscard]] bool haveDuration() const { return timed_.mostly(); }
    /// Their numbers rise by one. Otherwise they only rise, as times do.
    [[nodiscard]] bool consecutive() const {
        return declaredConsecutive.value_or(byOne_.all == 0 || byOne_.atLeast(kConsecutiveShare));
    }
    /// What the server runs in place of a missing input; None if nothing.
    [[nodiscard]] IntentSource standIn() const;
    /// The server moves a player on in a tick for which it has no input.
    [[nodiscard]] bool movesWithoutInput() const {
        return movesIdle_.all < kLeastSamples ? tickLocked() : movesIdle_.mostly();
    }
    /// Inputs carry the player's position, and the server takes it as it is.
    [[nodiscard]] bool carryPosition() const {
        return declaredClientOwned.value_or(
            claimedPoses_.areTaken() ||
            (carryPosition_.all >= kLeastSamples && carryPosition_.mostly()));
    }

    std::optional<bool> declaredTickLocked;
    std::optional<bool> declaredConsecutive;
    std::optional<bool> declaredClientOwned;

private:
    void learnInputs(const AnalysisWindow& window, std::span<const EntityId> driven);
    void learnNumbers(const AnalysisWindow& window, const Selection<Intent>& inputs);
    void learnTicks(const AnalysisWindow& window, const Selection<Intent>& inputs,
                    std::span<const EntityId> driven);

    Tally byOne_;
    Tally addressed_;
    Tally timed_;
    Tally oneATick_;     ///< Of the ticks from a client's first input to its last.
    Tally acksKeepStep_; ///< Of snapshots, where the server does not say what it ran.
    Tally repeats_;      ///< Of stand-ins.
    Tally movesIdle_;
    Tally carryPosition_; ///< Of inputs, those whose values hold it.
    ClaimedPoses claimedPoses_;
};

} // namespace syncscope::recorder::diagnosis
