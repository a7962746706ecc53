// rules-diverge: the same start and the same inputs gave another result. Where the server does not
// record what else acts on an entity, it takes contrast to tell that from a push.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/rule.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// One step's error as a share of the predicted change, and of the predicted value.
struct ErrorShare {
    Tick tick;
    std::array<double, 2> shares{};
    std::array<bool, 2> negative{}; ///< The sign of what each is a share of.
};

/// The errors that nothing on record accounts for, lately.
struct Divergences {
    std::deque<ErrorShare> shares;
    std::deque<TickRange> steady; ///< Each is a snapshot's ticks, in a run of errors.
    std::deque<Tick> swerves;     ///< In which only the client did something abrupt.
    /// Where both sides changed a field at once, and differently: how often, by slot, difference
    /// and the client's value.
    std::map<std::tuple<std::size_t, double, double>, std::size_t> settings;
};

/// Whether a field that the client does not predict changed lately: a step may have read it.
bool hiddenStateChanged(const ErrorTrace& trace, const Step& now) {
    const Facts& facts = trace.facts;
    const EntityView* before = facts.states.find(
        trace.correction.entity, now.tick - facts.ticksIn(facts.roundTrip() + 200ms));
    if (before == nullptr || before->row->kind != trace.correction.kind) {
        return true;
    }
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        if (!facts.model.isPredicted(trace.fieldOf(slot)) &&
            trace.slots[slot].field.role == Role::None &&
            before->values[slot] != now.server->values[slot]) {
            return true;
        }
    }
    return false;
}

/// Says so if the server read other values out of an input than the client put in.
Sentence inputNote(const ErrorTrace& trace, const Step& step) {
    const Facts& facts = trace.facts;
    const MatchTime time = facts.match.timeOfTick(step.tick);
    for (const IntentApplied* applied : step.applied) {
        const auto named = [&](const Intent& each) {
            return each.epoch == applied->epoch && each.sequence == applied->sequence;
        };
        const auto ours = facts.last<Intent>(facts.own, TimeRange{time - 2s, time + 1s}, named);
        const auto theirs =
            facts.last<Intent>(facts.server, TimeRange{time - 2s, time + 1s}, named);
        if (ours && theirs && !ours->values.empty() && !theirs->values.empty() &&
            (!std::ranges::equal(ours->values, theirs->values) ||
             ours->duration != theirs->duration)) {
            return say(
                " Input {} reached the server with other values than the client predicted with.",
                ours->sequence.value);
        }
    }
    return {};
}

/// Whether an error at the start of the onset's step can itself have grown in it.
bool startsAtOtherSpeed(const ErrorTrace& trace) {
    const std::size_t before = trace.onset.first - 1;
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        if (!isPosition(trace.slots[slot].field) &&
            std::abs(trace.error(before, slot)) >
                trace.log.toleranceOf(trace.fieldOf(slot),
                                      trace.steps[before].server->values[slot])) {
            return true;
        }
    }
    return false;
}

/// A wrong constant errs by the same share whichever way the entity moves, and a push does not.
/// Returns that share once enough steps have shown it.
std::optional<double> steadyShareOf(const ErrorTrace& trace, std::size_t slot, Divergences& seen) {
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const Field& field = trace.slots[slot].field;
    if (!field.isReal()) {
        return std::nullopt;
    }
    ErrorShare now{to.tick};
    const std::array bases{
        field.difference(from.predicted[slot], to.predicted[slot]),
        isPosition(field) ? 0 : to.predicted[slot].asReal() * static_cast<double>(to.ticks)};
    for (std::size_t way = 0; way < bases.size(); ++way) {
        const double share =
            bases[way] == 0 ? 0 : trace.growth(trace.onset.first, slot) / bases[way];
        // A share of -1 is an entity that the server holds still.
        now.shares[way] = std::abs(share + 1) < 0.05 || !(std::abs(share) < 3) ? 0 : share;
        now.negative[way] = bases[way] < 0;
    }
    seen.shares.push_back(now);
    if (seen.shares.size() > 4 * kProportionalSteps) {
        seen.shares.pop_front();
    }
    for (std::size_t way = 0; way < bases.size(); ++way) {
        std::size_t alike = 0;
        std::size_t others = 0;
        std::size_t variety = 0; ///< Changes of direction, and pauses.
        const ErrorShare* last = nullptr;
        for (const ErrorShare& each : seen.shares) {
            if (now.shares[way] == 0 ||
                std::abs(each.shares[way] / now.shares[way] - 1) > kSameShare) {
                others += last != nullptr ? 1 : 0;
                continue;
            }
            ++alike;
            variety += last != nullptr && (last->negative[way] != each.negative[way] ||
                                           trace.facts.spanOf({last->tick, each.tick}) > 500ms)
                           ? 1
                           : 0;
            last = &each;
        }
        if (alike >= kProportionalSteps && alike >= others && variety >= 2) {
            return now.shares[way];
        }
    }
    return std::nullopt;
}

/// For how long errors have arisen anew, if that is longer than any push lasts.
std::optional<Micros> steadySpanOf(const ErrorTrace& trace, Divergences& seen) {
    const Facts& facts = trace.facts;
    const Comparison& correction = trace.correction;
    const Tick since = correction.previous != nullptr ? correction.previous->tick : correction.tick;
    seen.steady.push_back(
        {std::max(since, correction.tick - facts.ticksIn(kOtherPause)), correction.tick});
    while (facts.spanOf({seen.steady.front().first, correction.tick}) > kSteadySpan) {
        seen.steady.pop_front();
    }
    Micros all{};
    Tick unbrokenSince = seen.steady.front().first;
    for (std::size_t index = 0; index < seen.steady.size(); ++index) {
        all += facts.spanOf(seen.steady[index]);
        if (index > 0 &&
            facts.spanOf({seen.steady[index - 1].last, seen.steady[index].first}) > 100ms) {
            unbrokenSince = seen.steady[index].first;
        }
    }
    return 2 * all >= kSteadySpan || facts.spanOf({unbrokenSince, correction.tick}) >= kSteadyError
               ? std::optional(std::max(all, facts.spanOf({unbrokenSince, correction.tick})))
               : std::nullopt;
}

/// Both sides made the same sudden change of speed or the like, such as a jump, but not by as much.
/// A start that is a little off can shift the tick of such a change, and not its size.
bool differsInDegree(const ErrorTrace& trace) {
    const std::size_t slot = trace.leadingSlot(trace.onset.first);
    const Field& field = trace.slots[slot].field;
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const EntityView* earlier = trace.log.truth(trace.correction.entity, from.tick - 1);
    if (isPosition(field) || earlier == nullptr || earlier->row->kind != trace.correction.kind ||
        to.ticks > 1 || to.predicted[slot] == Value() || to.server->values[slot] == Value()) {
        return false;
    }
    const double course = field.difference(earlier->values[slot], from.server->values[slot]);
    const double server = field.difference(from.server->values[slot], to.server->values[slot]);
    const double client = field.difference(from.predicted[slot], to.predicted[slot]);
    const double tolerance = trace.log.toleranceOf(trace.fieldOf(slot), to.server->values[slot]);
    return server * client > 0 &&
           std::min(std::abs(server), std::abs(client)) > 4 * std::abs(course) &&
           std::abs(server - client) > 10 * tolerance + std::abs(server) / 10 &&
           !trace.beyondTolerance(trace.onset.first - 1) && !hiddenStateChanged(trace, to);
}

/// What stands out about this error among the client's others; empty if nothing does.
Sentence contrastOf(const ErrorTrace& trace, std::size_t slot) {
    auto& seen = trace.facts.memory<Divergences>();
    const Step& from = trace.steps[trace.onset.first - 1];
    const Step& to = trace.steps[trace.onset.first];
    const Field& field = trace.slots[slot].field;
    const double growth = std::abs(trace.growth(trace.onset.first, slot));
    const bool bothSetIt = field.isReal()
                               ? differsInDegree(trace)
                               : from.predicted[slot] == from.server->values[slot] &&
                                     to.predicted[slot] != from.predicted[slot] &&
                                     to.server->values[slot] != from.server->values[slot];
    // Differences within a few percent of each other count as the same.
    if (bothSetIt && growth > 0 && ranOwnInputs(trace) &&
        seen.settings.size() < kPrecisionSamples &&
        ++seen.settings[{slot, std::round(20 * std::log(growth)),
                         std::round(10 * std::log(std::abs(field.number(to.predicted[slot])) +
                                                  1e-9))}] >= kClearSightings) {
        return " Time and again both sides change it, and differ by the same amount.";
    }
    // Pressing against a body, too, takes a steady share of a move away.
    if (startsAtOtherSpeed(trace) || (trace.excused && isPosition(trace.slots[slot].field))) {
        return {};
    }
    const bool inARow = errorsInARow(trace.correction, 3) >= 3;
    if (const auto share = inARow ? steadyShareOf(trace, slot, seen) : std::nullopt) {
        return say(" Step after step it errs by the same {}% of the motion, which no push does.",
                   Amount{100 * std::abs(*share)});
    }
    if (trace.excused || !ranOwnInputs(trace)) {
        return {};
    }
    if (const auto span = inARow ? steadySpanOf(trace, seen) : std::nullopt) {
        return say(" It has erred anew at each snapshot for {}, with nobody near.", *span);
    }
    if (trace.serverRecorded(RecordKind::IntentApplied) && trace.knowsReplays() &&
        (from.prediction != nullptr || trace.correction.recorded || trace.facts.self.replays) &&
        !trace.beyondTolerance(trace.onset.first - 1) && whoSwerved(trace) == Swerved::Client) {
        seen.swerves.push_back(to.tick);
        while (trace.facts.spanOf({seen.swerves.front(), to.tick}) > kHorizon) {
            seen.swerves.pop_front();
        }
        if (seen.swerves.size() >= kClearSightings) {
            return " Time and again only the client makes such a sudden move.";
        }
    }
    return {};
}

Certainty certaintyOfDivergence(const ErrorTrace& trace) {
    const std::size_t onset = trace.onset.first;
    const bool afterReplay = trace.steps[onset - 1].prediction == nullptr;
    if (trace.beyondTolerance(onset - 1) && startsAtOtherSpeed(trace)) {
        return Certainty::Hint;
    }
    if (differsInDegree(trace)) {
        return Certainty::Clear;
    }
    if (afterReplay && trace.basis != nullptr && trace.basis->isCorrection()) {
        // No record shows the start itself. A game that eases its state towards the server's
        // leaves errors that shrink, and one whose rules differ makes them anew.
        const bool fades = isPosition(trace.slots[trace.leadingSlot(onset)].field) ||
                           std::ranges::count(trace.basis->differences, trace.leadingSlot(onset),
                                              &Difference::slot) > 0;
        return fades && trace.correction.magnitude < 0.95 * trace.basis->magnitude
                   ? Certainty::Hint
                   : Certainty::Likely;
    }
    return afterReplay || trace.differs(onset - 1) || hiddenStateChanged(trace, trace.steps[onset])
               ? Certainty::Likely
               : Certainty::Clear;
}

Sentence startText(const ErrorTrace& trace) {
    const std::size_t before = trace.onset.first - 1;
    if (trace.steps[before].prediction == nullptr) {
        return say("In the prediction that follows the snapshot of tick {}",
                   trace.steps[before].tick.value);
    }
    if (trace.beyondTolerance(before) && trace.positionError(before) > trace.slack()) {
        return say("From a start that was already {} off", Length{trace.positionError(before)});
    }
    return trace.differs(before) ? "From nearly the same start" : "From the same start";
}

std::optional<Occurrence> asDivergence(const ErrorTrace& trace) {
    if (!trace.onset.traced) {
        return std::nullopt;
    }
    const Facts& facts = trace.facts;
    const Step& step = trace.steps[trace.onset.first];
    const std::size_t slot = trace.leadingSlot(trace.onset.first);
    const FieldRef field = trace.fieldOf(slot);
    const FieldValue predicted{field, step.predicted[slot], step.server->values[slot]};
    const FieldValue actual{field, step.server->values[slot], step.predicted[slot]};
    const std::int64_t input = step.intent.value_or(IntentSeq()).value;
    const bool undisturbed = trace.serverRecorded(RecordKind::Influence) && ranOwnInputs(trace);
    if (trace.error(trace.onset.first, slot) == 0) {
        return std::nullopt;
    }
    const Sentence contrast = contrastOf(trace, slot);
    const Certainty byItself = undisturbed ? certaintyOfDivergence(trace) : Certainty::Hint;

    // An error that was too small to leap at first began earlier.
    const std::size_t start =
        trace.differs(trace.onset.start - 1) ? trace.onset.first : trace.onset.start;
    Occurrence told{
        .cause = Cause::RulesDiverge,
        .certainty = contrast.empty() ? byItself : Certainty::Firm,
        .ticks = {trace.steps[start].firstTick(), trace.correction.tick},
        .text =
            say("{}{}, input {} gave {} = {} on the client but {} on the server.{}{}{}",
                startText(trace),
                undisturbed && !trace.excused ? ", and with nothing else acting on it" : "", input,
                field, predicted, actual, contrast, inputNote(trace, step),
                trace.knowsReplays()
                    ? ""
                    : " The client's replays are not recorded, so one of them may be at fault."),
        .evidence = {trace.log.citeTruth(
            step.tick, say("tick {} has {} = {}", step.tick.value, field, actual))},
        .intent = IntentRef{facts.client, trace.correction.epoch, {input}},
        .field = field,
        .at = step.tick};
    if (!undisturbed) {
        const char* record = !facts.server ? "file"
                             : trace.serverRecorded(RecordKind::Influence)
                                 ? "intent_applied records"
                                 : "influence records";
        told.doubt = say("Something that only the server applies could look the same. The server's "
                         "{} would settle it.",
                         record);
        told.fallback = Cause::NotEnoughEvidence;
    }
    if (step.prediction != nullptr) {
        told.evidence.push_back(
            facts.cite(facts.own, *step.prediction,
                       say("input {} predicts {} = {}", input, field, predicted)));
    }
    if (!step.applied.empty() && step.applied.back()->source == IntentSource::Own) {
        told.evidence.push_back(facts.cite(
            facts.server, *step.applied.back(),
            say("tick {} runs input {} itself", step.applied.back()->tick.value, input)));
    }
    return told;
}

} // namespace

Rule rulesDivergeRule() {
    using enum Cause;
    return {.cause = RulesDiverge,
            .name = "rules-diverge",
            .causeClass = CauseClass::Bug,
            .fix =
                "Share one step function, and give it the same constants, inputs and duration on "
                "both sides.",
            .needs = {{SideRole::Client, RecordKind::PredictedState},
                      {SideRole::Server, RecordKind::ServerState},
                      {SideRole::Server, RecordKind::Influence}},
            .leadsTo = {Unexplained, Quantisation},
            // A server that takes the client's word runs no rules of movement.
            .appliesTo = [](const Facts& facts) { return !facts.model.inputs.carryPosition(); },
            .explain = asDivergence};
}

} // namespace syncscope::recorder::diagnosis
