#include "diagnosis/model/claimed_poses.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether the server's state is where the input claims; nothing if the entity did not move by
/// itself in that tick.
std::optional<bool> endsAtClaim(const AnalysisWindow& window, const Intent& input, Tick tick) {
    const EntityId entity = input.claimedEntity;
    const auto claimed = window.match.rows().position(input.claimedKind, input.claimed);
    const double move = window.states.ownMove(entity, {tick - 1, tick}).value_or(0);
    if (!claimed || !(move > 0) || window.states.jumps(entity, tick) ||
        !window.influencesOn(entity, TickRange{tick, tick}).empty()) {
        return std::nullopt;
    }
    return distance(*claimed, *window.match.rows().position(*window.states.find(entity, tick))) <=
           move / 4;
}

} // namespace

void ClaimedPoses::learn(const AnalysisWindow& window, EntityId driven, bool consecutiveNumbers) {
    // A client that corrects itself does not have the last word.
    refuted_ = refuted_ || window.supplies(window.own, RecordKind::Reconcile);
    if (refuted_) {
        return;
    }
    std::map<std::pair<Epoch, IntentSeq>, const Intent*> claims;
    const auto arrived = window.read<Intent>(window.server, window.around(1s));
    for (const Intent& each : arrived) {
        if (each.claimedEntity == driven) {
            claims[{each.epoch, each.sequence}] = &each;
        }
    }
    if (claims.empty() ||
        !window.recorded(window.server, RecordKind::IntentApplied, window.window)) {
        return;
    }
    const auto made = window.read<Intent>(window.own, window.around(2s));
    const auto lostBetween = [&](const IntentApplied& earlier, const IntentApplied& later) {
        if (earlier.source != IntentSource::Own || !earlier.sequence ||
            earlier.epoch != later.epoch || earlier.tick == later.tick) {
            return false;
        }
        return consecutiveNumbers
                   ? *later.sequence > *earlier.sequence + 1
                   : std::ranges::any_of(made, [&](const Intent& each) {
                         return each.epoch == later.epoch && each.sequence > *earlier.sequence &&
                                each.sequence < *later.sequence;
                     });
    };
    const auto applied = window.read<IntentApplied>(window.server, window.window);
    std::size_t missesInARow = 0;
    for (std::size_t index = 1; index + 1 < applied.size(); ++index) {
        const IntentApplied& each = applied[index];
        // The server's state shows only the last input of each tick.
        const bool shows = each.source == IntentSource::Own && each.sequence &&
                           each.verdict != Verdict::Refused && applied[index + 1].tick != each.tick;
        const auto claim = shows ? claims.find({each.epoch, *each.sequence}) : claims.end();
        const auto taken =
            claim == claims.end() ? std::nullopt : endsAtClaim(window, *claim->second, each.tick);
        if (taken) {
            missesInARow = *taken ? 0 : missesInARow + 1;
            refuted_ = refuted_ || missesInARow >= kClearSightings;
            madeUpLosses_ += *taken && lostBetween(applied[index - 1], each) ? 1 : 0;
        }
    }
}

} // namespace syncscope::recorder::diagnosis
