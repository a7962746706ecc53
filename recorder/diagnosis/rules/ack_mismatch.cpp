// ack-mismatch: the acked, compared or replayed input is not the one that the server applied.

#include "diagnosis/rules/ack_mismatch_runs.hpp"
#include "diagnosis/rules/ack_mismatch_values.hpp"
#include "diagnosis/rules/missing_replays.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// What is wrong with where a replay starts; empty if nothing is.
Sentence replayStartFault(const PredictionLog& log, const Comparison& replay) {
    if (!replay.ackedIntent || !replay.firstReplayed || replay.replayed == 0) {
        return {};
    }
    const auto after = log.inputsBetween(replay.epoch, *replay.ackedIntent, *replay.firstReplayed);
    const auto right = log.shifted(replay.epoch, *replay.ackedIntent, 1);
    if (!after || !right || after == 1 || after > kFewInputs + 1) {
        return {};
    }
    return say("the server had acked input {}, but the client replayed from {} instead of {}.",
               replay.ackedIntent->value, replay.firstReplayed->value, right->value);
}

/// For a replay whose start or end is wrong.
std::string_view variantOfReplay(const Comparison& replay) {
    return replay.firstReplayed && replay.firstReplayed <= replay.ackedIntent ? "replay-long"
                                                                              : "replay-short";
}

/// The inputs that the client had predicted, and a replay's stated range stops short of.
std::optional<Range<IntentSeq>> leftOutOfReplay(const PredictionLog& log,
                                                const Comparison& replay) {
    const PredictedState* newest = log.presentAt(replay.entity, replay.cut);
    const auto first = replay.firstReplayed
                           ? log.shifted(replay.epoch, *replay.firstReplayed, replay.replayed)
                           : std::nullopt;
    if (!first || newest == nullptr || newest->epoch != replay.epoch || newest->intent < first) {
        return std::nullopt;
    }
    return Range<IntentSeq>{*first, *newest->intent};
}

Sentence shortReplayText(Range<IntentSeq> leftOut) {
    return say("the client's replay stopped short of input {}, though it had predicted up to {}.",
               leftOut.first.value, leftOut.last.value);
}

/// What is wrong with where the replay before a correction ended, if the error arose just there.
Sentence replayEndFault(const ErrorTrace& trace, std::size_t onset) {
    const auto leftOut = leftOutOfReplay(trace.log, *trace.basis);
    return leftOut && trace.steps[onset].intent >= leftOut->first &&
                   trace.steps[onset - 1].intent <= leftOut->last
               ? shortReplayText(*leftOut)
               : "";
}

/// By how many inputs the server's states run ahead of the predictions from a step on: the same
/// motion under other numbers. 0 if they do not.
std::int64_t shiftOf(const ErrorTrace& trace, std::size_t onset) {
    constexpr std::int64_t kTicksToHold = 3;
    const Facts& facts = trace.facts;
    const Comparison& correction = trace.correction;
    const Tick first = trace.steps[onset].tick;
    const double slack = trace.slack();
    for (std::int64_t shift = -kFewInputs;
         shift <= kFewInputs && trace.positionError(onset) > 2 * slack; ++shift) {
        std::int64_t held = 0;
        for (Tick tick = first; shift != 0 && tick < first + kTicksToHold; ++tick) {
            const auto predicted = trace.positionIn(trace.rowIn(trace.predictionFor(
                trace.shifted(trace.log.includedAt(correction.epoch, tick), shift))));
            const EntityView* row = facts.states.find(correction.entity, tick);
            const auto actual = row != nullptr ? facts.match.rows().position(*row) : std::nullopt;
            const bool moves =
                tick == first ||
                (facts.states.ownMove(correction.entity, {tick - 1, tick}) > 2 * slack &&
                 !facts.states.jumps(correction.entity, tick));
            held +=
                predicted && actual && moves && distance(*predicted, *actual) <= slack / 2 ? 1 : 0;
        }
        if (held == kTicksToHold) {
            return shift;
        }
    }
    return 0;
}

/// The server's own records disagree: its snapshot names another input than its state includes.
void checkAcksSent(const Facts& facts, const Selection<Snapshot>& sent,
                   const Selection<Reconcile>& reconciles, Occurrences& found) {
    const auto applied = facts.read<IntentApplied>(facts.server, facts.around(2s, 1s));
    const IntentApplied* newest = nullptr;
    auto next = applied.begin();
    for (const Snapshot& snapshot : sent) {
        for (; next != applied.end() && next->tick <= snapshot.tick; ++next) {
            newest = usesNumber(*next) ? &*next : newest;
        }
        if (newest == nullptr || !snapshot.lastIntent || snapshot.lastIntent == newest->sequence ||
            newest->source != IntentSource::Own || newest->epoch != snapshot.epoch ||
            newest->tick > snapshot.tick || snapshot.part != 0 ||
            !facts.judgesOnServer(snapshot.time) ||
            !facts.serverRecorded(RecordKind::IntentApplied, {newest->tick, snapshot.tick})) {
            continue;
        }
        // An input that the server drops may be acked without ever running.
        const bool runsLater = std::any_of(next, applied.end(), [&](const IntentApplied& each) {
            return each.epoch == snapshot.epoch && each.sequence == snapshot.lastIntent &&
                   usesNumber(each);
        });
        const Reconcile* seen = firstOf(reconciles, [&](const Reconcile& each) {
            return each.tick == snapshot.tick && each.epoch == snapshot.epoch;
        });
        const MatchTime time = facts.onServer(snapshot.time);
        const bool harmless = seen != nullptr
                                  ? seen->decision == Decision::Matched
                                  : facts.recorded(facts.own, RecordKind::Reconcile, {time, time});
        if (harmless || (snapshot.lastIntent > newest->sequence && !runsLater)) {
            continue;
        }
        found.push_back(
            {.cause = Cause::AckMismatch,
             .ticks = {snapshot.tick, snapshot.tick},
             .time = time,
             .entity = seen != nullptr ? seen->entity : kNoEntity,
             .size = static_cast<double>(*snapshot.lastIntent - *newest->sequence),
             .unit = "inputs",
             .text = say("the snapshot acks input {}, but its state is the one after input {}.",
                         snapshot.lastIntent->value, newest->sequence->value),
             .evidence = {facts.cite(facts.server, *newest,
                                     say("tick {} runs input {} last", newest->tick.value,
                                         newest->sequence->value)),
                          facts.cite(facts.server, snapshot,
                                     say("the snapshot of tick {} acks input {}",
                                         snapshot.tick.value, snapshot.lastIntent->value))},
             .intent = IntentRef{facts.client, snapshot.epoch, *newest->sequence},
             .variant = snapshot.lastIntent > newest->sequence ? "ack-ahead" : "ack-behind"});
    }
}

void findAckMismatches(const Facts& facts, Occurrences& found) {
    const auto sent = facts.read<Snapshot>(facts.server, facts.around(1s));
    checkAcksSent(facts, sent, facts.read<Reconcile>(facts.own, facts.around({}, 2s)), found);
    findShortReplays(facts, found);
    const auto& log = facts.once<PredictionLog>();
    for (const Comparison& each : log.comparisons) {
        if (!each.recorded || !each.ackedIntent || !each.rebases ||
            !facts.self.drives(each.entity) || !facts.judgesOnClient(each.time)) {
            continue;
        }
        const Snapshot* snapshot = firstOf(sent, [&](const Snapshot& one) {
            return one.tick == each.tick && one.epoch == each.epoch;
        });
        const IntentSeq acked = snapshot != nullptr
                                    ? snapshot->lastIntent.value_or(*each.ackedIntent)
                                    : *each.ackedIntent;
        const IntentSeq compared = each.comparedIntent.value_or(*each.ackedIntent);
        const bool wrongCompare = each.isCorrection() && compared != acked;
        Sentence fault = replayStartFault(log, each);
        if (wrongCompare) {
            fault = say("the server acked input {}, but the client compared its prediction for {}.",
                        acked.value, compared.value);
        } else if (const auto leftOut = leftOutOfReplay(log, each); leftOut && fault.empty()) {
            fault = shortReplayText(*leftOut);
        }
        // A replay's range counts only where it did harm: it moved the player beyond the error, or
        // a correction follows.
        const bool jolts = each.visibleJump > each.magnitude + 2 * facts.positionSlack(each.kind);
        if (!fault.empty()) {
            found.push_back(
                {.cause = Cause::AckMismatch,
                 .certainty = wrongCompare ? Certainty::Firm
                              : jolts      ? Certainty::Likely
                                           : Certainty::Hint,
                 .ticks = {each.tick, each.tick},
                 .time = facts.onClient(each.time),
                 .entity = each.entity,
                 .size = each.magnitude,
                 .unit = facts.lengthUnit(),
                 .text = fault,
                 .evidence = {facts.cite<Reconcile>(facts.own, each, fault)},
                 .intent = IntentRef{facts.client, each.epoch, acked},
                 .variant = wrongCompare ? "compares-other-input" : variantOfReplay(each)});
        }
    }
}

std::optional<Occurrence> asWrongReplay(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const std::size_t onset = trace.onset.first;
    if (auto missing = asMissingReplay(trace); missing || !trace.onset.traced) {
        return missing;
    }
    if (trace.startsAtBasis()) {
        Sentence fault = trace.steps[onset - 1].prediction == nullptr
                             ? replayStartFault(trace.log, *trace.basis)
                             : "";
        fault = fault.empty() ? replayEndFault(trace, onset) : fault;
        if (!fault.empty()) {
            return Occurrence{.cause = Cause::AckMismatch,
                              .ticks = {trace.basis->tick, trace.correction.tick},
                              .text = "In the replay before it, " + fault,
                              .evidence = {facts.cite<Reconcile>(facts.own, *trace.basis, fault)},
                              .variant = variantOfReplay(*trace.basis)};
        }
    }
    const std::int64_t shift = trace.knowsReplays() ? shiftOf(trace, onset) : 0;
    const Step& step = trace.steps[onset];
    const auto other = trace.shifted(step.intent, shift);
    if (shift == 0 || !other) {
        return asShortReplay(trace);
    }
    const Sentence fault = say("state after input {} is the one that the client predicted for {}",
                               step.intent->value, other->value);
    return Occurrence{.cause = Cause::AckMismatch,
                      .certainty = Certainty::Likely,
                      .ticks = {step.tick, trace.correction.tick},
                      .text =
                          say("The server's {}: the two are whole steps of motion apart.", fault),
                      .evidence = {trace.log.citeTruth(step.tick, "the " + fault)}};
}

std::optional<Occurrence> asProvenMismatch(const ErrorTrace& trace) {
    auto told = asWrongComparison(trace);
    if (told) {
        // One that the client's record admits is counted from that record.
        told->continues = trace.correction.comparedIntent &&
                          trace.correction.comparedIntent != trace.correction.ackedIntent;
    }
    told = told ? told : asInputRunTwice(trace);
    told = told ? told : asHabitOfNoReplay(trace);
    // Whatever else happened then did no harm, if the server moved as the client first predicted.
    return told ? told : asReplaySlip(trace);
}

} // namespace

Rule ackMismatchRule() {
    using enum Cause;
    return {.cause = AckMismatch,
            .name = "ack-mismatch",
            .causeClass = CauseClass::Bug,
            .fix = "Ack the last input that the state includes, compare at it, and replay from the "
                   "next to the newest.",
            .needs = {{SideRole::Client, RecordKind::PredictedState},
                      {SideRole::Server, RecordKind::Snapshot}},
            .leadsTo = {CorrectionSkipped, StateNotRestored, RulesDiverge, Unexplained},
            .scan = findAckMismatches,
            .prove = asProvenMismatch,
            .explain = asWrongReplay};
}

} // namespace syncscope::recorder::diagnosis
