#include "diagnosis/rules/missing_replays.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct LastHabit {
    std::optional<MatchTime> time;
};

/// Whether a prediction lies one step from a snapshot's state, where the server took several to
/// get to that input. Nothing if the motion is too little to tell.
std::optional<bool> isOneStepOn(const PredictionLog& log, const Comparison& snapshot,
                                const PredictedState& next) {
    const Facts& facts = log.facts;
    const Comparison* later = &snapshot;
    while (later->next != nullptr && later->next->actual != nullptr && later->next->ackedIntent &&
           later->next->ackedIntent <= next.intent) {
        later = later->next;
    }
    const RowReader& rows = facts.match.rows();
    const std::span<const Value> row = log.rowIn(&next, snapshot.entity, snapshot.kind);
    const auto start = rows.position(*snapshot.actual);
    const auto end = rows.position(*later->actual);
    const std::int64_t inputs =
        log.inputsBetween(snapshot.epoch, *snapshot.ackedIntent, *later->ackedIntent).value_or(0);
    // Over a few inputs, a replay that is merely too slow gets no farther.
    const auto place = row.empty() ? std::nullopt : rows.position(snapshot.kind, row);
    const EntityId parent = parentOf(facts.match, *snapshot.actual);
    if (!place || !start || !end || parentOf(facts.match, *later->actual) != parent ||
        parentOf(facts.match, snapshot.kind, row) != parent ||
        inputs < (facts.self.replays ? (snapshot.recorded ? 2 : 3) : 2 * kFewInputs)) {
        return std::nullopt;
    }
    const double way = distance(*start, *end);
    const double stride = way / static_cast<double>(inputs);
    const double moved = distance(*start, *place);
    if (!(stride > 2 * facts.positionSlack(snapshot.kind, Viewer::Owner))) {
        return std::nullopt;
    }
    return moved > stride / 5 && moved < std::min(2 * stride, 0.65 * way);
}

} // namespace

MissingReplays::MissingReplays(const Facts& facts) : facts_(facts) {
    const auto& log = facts.once<PredictionLog>();
    std::size_t others = 0;
    for (const Comparison& each : log.comparisons) {
        const bool wrong = each.recorded ? each.isCorrection() : !each.beyondTolerance.empty();
        if (!wrong || each.withheld || each.replayed > 0 || each.actual == nullptr ||
            !each.ackedIntent || !facts.self.drives(each.entity)) {
            continue;
        }
        const auto next =
            std::ranges::lower_bound(log.predictions, each.cut, {}, &PredictedState::order);
        if (next == log.predictions.begin() || next == log.predictions.end() || next->replay ||
            (next - 1)->replay || next->epoch != each.epoch ||
            (each.next != nullptr && each.next->cut < next->order)) {
            continue;
        }
        const auto restarted = isOneStepOn(log, each, *next);
        if (restarted == true) {
            restarts_.push_back({&each, &*next});
        }
        others += restarted == false ? 1 : 0;
    }
    std::optional<MatchTime>& last = facts.memory<LastHabit>().time;
    if (restarts_.size() >= std::max(kLikelySightings, 2 * others)) {
        last = facts.window.first;
    }
    habitual_ = last && facts.window.first - *last < kHorizon && restarts_.size() >= others;
}

const MissingReplays::Restart* MissingReplays::near(const Comparison& comparison) const {
    const Comparison* basis = comparison.basis;
    const auto isNear = [&](const Restart& each) {
        // A client that states its corrections and records its replays is believed at once.
        const bool admitted = facts_.self.replays && each.snapshot->recorded && basis != nullptr &&
                              each.snapshot->cut == basis->cut;
        return (habitual_ || admitted) && each.snapshot->entity == comparison.entity &&
               each.snapshot->epoch == comparison.epoch &&
               std::abs(each.snapshot->tick - comparison.tick) <= facts_.ticksIn(kShortReach);
    };
    const Restart* before = lastOf(restarts_, [&](const Restart& each) {
        return each.snapshot->tick < comparison.tick && isNear(each);
    });
    return before != nullptr ? before : firstOf(restarts_, isNear);
}

std::optional<Occurrence> asHabitOfNoReplay(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const Comparison* before = trace.correction.recorded ? trace.basis : trace.correction.previous;
    const auto* restart = facts.once<MissingReplays>().near(trace.correction);
    if (restart == nullptr || before == nullptr ||
        (!before->mispredicted && before->beyondTolerance.empty()) ||
        facts.spanOf({before->tick, trace.correction.tick}) > kFaultPause ||
        (trace.steps.back().prediction != nullptr && trace.steps.back().prediction->replay)) {
        return std::nullopt;
    }
    const std::int64_t tick = restart->snapshot->tick.value;
    Occurrence told{
        .cause = Cause::AckMismatch,
        .certainty = Certainty::Likely,
        .ticks = {std::min(before->tick, restart->snapshot->tick), trace.correction.tick},
        .text = say("At the snapshot of tick {}, the client went back to the "
                    "server's state and did not replay its pending inputs.",
                    tick),
        .evidence = {facts.cite(
            facts.own, *restart->next,
            say("input {} starts from the state of tick {}", restart->next->intent->value, tick))}};
    if (!facts.self.replays && !trace.correction.recorded) {
        told.doubt = "A replay that something holds back could look the same. The client's "
                     "reconcile records would settle it.";
        told.fallback = Cause::NotEnoughEvidence;
    }
    return told;
}

} // namespace syncscope::recorder::diagnosis
