#include "diagnosis/rules/ack_mismatch_runs.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// For each of a client's latest replays that tell: whether it left its last input out.
struct ReplayEnds {
    std::deque<bool> wereShort;
};

/// How many steps of a replay's last move lie between its end and the next prediction, if that is
/// for the input after next and goes the same way.
std::optional<double> stridesAfterReplay(const PredictionLog& log, const Comparison& snapshot,
                                         const PredictedState& last, const PredictedState& next) {
    const auto placeIn = [&](const PredictedState* prediction) {
        const std::span<const Value> row = log.rowIn(prediction, snapshot.entity, snapshot.kind);
        return row.empty() ? std::nullopt : log.facts.match.rows().position(snapshot.kind, row);
    };
    const auto previous = log.shifted(last.epoch, *last.intent, -1);
    if (!previous || log.shifted(last.epoch, *last.intent, 2) != next.intent) {
        return std::nullopt;
    }
    const auto from = previous == snapshot.ackedIntent
                          ? log.facts.match.rows().position(*snapshot.actual)
                          : placeIn(log.newest(last.epoch, *previous, snapshot.entity, last.order));
    const auto end = placeIn(&last);
    const auto to = placeIn(&next);
    if (!from || !end || !to ||
        !(distance(*from, *end) > 4 * log.facts.positionSlack(snapshot.kind, Viewer::Owner))) {
        return std::nullopt;
    }
    return shareAlong({}, *end - *from, *to - *end);
}

} // namespace

void findShortReplays(const Facts& facts, Occurrences& found) {
    const auto& log = facts.once<PredictionLog>();
    for (const Comparison& each : log.comparisons) {
        if (!facts.self.replays || each.actual == nullptr || !facts.self.drives(each.entity) ||
            !facts.self.drivenIsSure || !facts.judgesOnClient(each.time)) {
            continue;
        }
        const auto next = std::find_if_not(
            std::ranges::lower_bound(log.predictions, each.cut, {}, &PredictedState::order),
            log.predictions.end(), [](const PredictedState& one) { return one.replay; });
        if (next == log.predictions.begin() || next == log.predictions.end() ||
            (each.next != nullptr && each.next->cut < next->order)) {
            continue;
        }
        const PredictedState& last = *(next - 1);
        if (!last.replay || last.epoch != each.epoch || next->epoch != each.epoch) {
            continue;
        }
        // A replay that is whole, but not recorded to its end, is two steps from the next input.
        const auto strides = stridesAfterReplay(log, each, last, *next);
        if (!strides) {
            continue;
        }
        std::deque<bool>& ends = facts.memory<ReplayEnds>().wereShort;
        ends.push_back(std::abs(*strides - 1) < 0.4);
        if (ends.size() > kReplaysWeighed) {
            ends.pop_front();
        }
        if (!ends.back() || std::ranges::count(ends, true) < kShortReplays) {
            continue;
        }
        const IntentSeq leftOut = *log.shifted(each.epoch, *last.intent, 1);
        found.push_back(
            {.cause = Cause::AckMismatch,
             .ticks = {each.tick, each.tick},
             .time = facts.onClient(each.time),
             .entity = each.entity,
             .size = 1,
             .unit = "inputs",
             .text = say("the replay ends at input {}, and input {} goes on from there by one step "
                         "of motion instead of two. Time and again the replay leaves out the "
                         "newest input, here {}.",
                         last.intent->value, next->intent->value, leftOut.value),
             .evidence = {facts.cite(facts.own, last,
                                     say("the replay ends at input {}", last.intent->value)),
                          facts.cite(facts.own, *next,
                                     say("input {} is one step short", next->intent->value))},
             .intent = IntentRef{facts.client, each.epoch, leftOut},
             .background = true,
             .variant = "replay-short"});
    }
}

std::optional<Occurrence> asInputRunTwice(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const std::size_t onset = trace.onset.first;
    if (!trace.onset.traced || trace.positionError(onset) <= trace.positionError(onset - 1)) {
        return std::nullopt;
    }
    const Step& step = trace.steps[onset];
    const Step& before = trace.steps[onset - 1];
    const IntentApplied* previous = before.applied.empty() ? nullptr : before.applied.back();
    std::array<const IntentApplied*, 2> twice{};
    double repeats = 0;
    for (const IntentApplied* each : step.applied) {
        if (each->source != IntentSource::Own || each->verdict != Verdict::Accepted) {
            return std::nullopt;
        }
        // A server that runs one input in every tick holds the last until the next has come.
        if (previous != nullptr && previous->source == IntentSource::Own && each->sequence &&
            previous->sequence == each->sequence &&
            (previous->tick == each->tick || !facts.model.inputs.mayBeTickLocked())) {
            twice = {previous, each};
            ++repeats;
        }
        previous = each;
    }
    // A long input may rightly run in parts, which together take the entity no farther.
    const double expected =
        repeats == 0 ? 0
                     : trace.serverMove(onset) * repeats / static_cast<double>(step.applied.size());
    const double surplus = trace.serverMove(onset) - trace.predictedMove(onset);
    if (expected <= 2 * trace.slack() || std::abs(surplus / expected - 1) > 0.4) {
        return std::nullopt;
    }
    const auto [first, second] = twice;
    const std::int64_t input = second->sequence->value;
    return Occurrence{
        .cause = Cause::StaleUpdateApplied,
        .certainty = step.influences.empty() ? Certainty::Clear : Certainty::Likely,
        .ticks = {second->tick, trace.correction.tick},
        .text = say("The server ran input {} twice, and moved {} farther than the client.", input,
                    Length{surplus}),
        .evidence = {facts.cite(facts.server, *first,
                                say("tick {} runs input {}", first->tick.value, input)),
                     facts.cite(facts.server, *second,
                                say("tick {} runs input {} again", second->tick.value, input))},
        .intent = IntentRef{facts.client, second->epoch, *second->sequence},
        .advice = "Run only inputs that are newer than the last that ran, and not those equal to "
                  "it: resent and duplicated packets carry them again."};
}

} // namespace syncscope::recorder::diagnosis
