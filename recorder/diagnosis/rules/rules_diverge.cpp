// rules-diverge: the same start and the same inputs gave another result. Where the server does not
// record what else acts on an entity, it takes contrast to tell that from a push.

#include "diagnosis/rules/kept_errors.hpp"
#include "diagnosis/rules/rule.hpp"
#include "diagnosis/rules/rules_diverge_contrast.hpp"
#include "diagnosis/rules/rules_diverge_states.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Sending a real as a 32-bit float explains no divergence, so that is no difference here.
bool isSameInput(const Match& match, const Intent& ours, const Intent& theirs) {
    const auto& types = match.description().intents;
    if (ours.values.size() != theirs.values.size() || ours.duration != theirs.duration) {
        return false;
    }
    const auto slots = ours.type < types.size() ? slotsOf(types[ours.type]) : std::vector<Slot>();
    for (std::size_t slot = 0; slot < std::min(slots.size(), ours.values.size()); ++slot) {
        const Value sent = ours.values[slot];
        const Value read = theirs.values[slot];
        const bool isRounded = slots[slot].field.isReal() && static_cast<float>(sent.asReal()) ==
                                                                 static_cast<float>(read.asReal());
        if (sent != read && !sent.isAbsent() && !read.isAbsent() && !isRounded) {
            return false;
        }
    }
    return true;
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
            !isSameInput(facts.match, *ours, *theirs)) {
            return say(
                " Input {} reached the server with other values than the client predicted with.",
                ours->sequence.value);
        }
    }
    return {};
}

/// Where no record shows the start of a replay: a game that eases its state towards the server's
/// leaves a part of the error that it corrected, and one whose rules differ makes errors anew.
bool mayBeLeftOver(const ErrorTrace& trace) {
    const std::size_t onset = trace.onset.first;
    const std::size_t slot = trace.leadingSlot(onset);
    const Field& field = trace.slots[slot].field;
    if (!(trace.correction.magnitude < 0.95 * trace.basis->magnitude)) {
        return false;
    }
    if (isPosition(field)) {
        return true;
    }
    const auto corrected = std::ranges::find(trace.basis->differences, slot, &Difference::slot);
    if (corrected == trace.basis->differences.end()) {
        return false;
    }
    const double left =
        trace.error(onset, slot) / differenceOf(field, corrected->predicted, corrected->server);
    if (left < 0 || left > kGrownError) {
        return false;
    }
    // What is left of another field's error could also make this one grow.
    bool grows = trace.positionError(onset) < trace.basis->magnitude / 4 + trace.slack();
    for (std::size_t each = 0; each < trace.slots.size(); ++each) {
        const bool wrong = !isPosition(trace.slots[each].field) && trace.leaps(onset, each);
        grows = grows &&
                (!wrong || trace.error(trace.steps.size() - 1, each) / trace.error(onset, each) >
                               kGrownError);
    }
    return !grows;
}

/// From a start that is a little off, one side bounces a step before the other.
bool bouncesApart(const ErrorTrace& trace) {
    const std::size_t onset = trace.onset.first;
    const std::size_t slot = trace.leadingSlot(onset);
    const Field& field = trace.slots[slot].field;
    const Step& from = trace.steps[onset - 1];
    const Step& to = trace.steps[onset];
    // A speed turns round, and gains little by it.
    const auto bounces = [](Value before, Value after) {
        return before.asReal() * after.asReal() < 0 &&
               std::abs(after.asReal()) < 2 * std::abs(before.asReal());
    };
    return trace.differs(onset - 1) && field.type == FieldType::Real && !isPosition(field) &&
           (bounces(from.predicted[slot], to.predicted[slot]) ||
            bounces(from.server->values[slot], to.server->values[slot]));
}

Certainty certaintyOfDivergence(const ErrorTrace& trace) {
    const std::size_t onset = trace.onset.first;
    const bool afterReplay = trace.steps[onset - 1].prediction == nullptr &&
                             (trace.basis == nullptr || !trace.basis->provenRestored());
    // A client that has only just taken up an entity, as at a spawn, replays from a guess.
    const bool justAdopted =
        afterReplay && trace.basis != nullptr && trace.basis->decision == Decision::Adopted;
    if (justAdopted || bouncesApart(trace) ||
        (trace.beyondTolerance(onset - 1) && startsAtOtherSpeed(trace))) {
        return Certainty::Hint;
    }
    if (differsInDegree(trace)) {
        return Certainty::Clear;
    }
    if (afterReplay && trace.basis != nullptr && trace.basis->isCorrection()) {
        return mayBeLeftOver(trace) ? Certainty::Hint : Certainty::Likely;
    }
    return afterReplay || trace.differs(onset - 1) || hiddenStateChanged(trace, trace.steps[onset])
               ? Certainty::Likely
               : Certainty::Clear;
}

/// The step that the onset's input started from, before any ticks in which no input ran.
std::size_t stepBeforeInput(const ErrorTrace& trace) {
    std::size_t step = trace.onset.first - 1;
    while (step > 0 && trace.steps[step].intent &&
           trace.steps[step].intent == trace.steps[step - 1].intent) {
        --step;
    }
    return step;
}

/// The ticks of the last error that showed a divergence behind some other cause.
struct DivergenceBehind {
    std::optional<TickRange> ticks;
};

Tick firstTickOf(const ErrorTrace& trace) {
    auto& behind = trace.facts.memory<DivergenceBehind>().ticks;
    // An error that was too small to leap at first began earlier.
    const Tick first =
        trace.steps[trace.differs(trace.onset.start - 1) ? trace.onset.first : trace.onset.start]
            .firstTick();
    if (trace.excused) {
        behind = {first, trace.correction.tick};
        return first;
    }
    const bool atOnce = trace.startsAtBasis() && stepBeforeInput(trace) == 0;
    return atOnce && behind && trace.facts.spanOf({behind->last, first}) <= kOtherPause
               ? behind->first
               : first;
}

Sentence startText(const ErrorTrace& trace) {
    const std::size_t before = trace.onset.first - 1;
    if (trace.steps[before].prediction == nullptr) {
        return say("In the prediction that follows the snapshot of tick {}",
                   trace.steps[stepBeforeInput(trace)].tick.value);
    }
    if (trace.beyondTolerance(before) && trace.positionError(before) > trace.slack()) {
        return say("From a start that was already {} off", Length{trace.positionError(before)});
    }
    return trace.differs(before) ? "From nearly the same start" : "From the same start";
}

/// The inputs between the last state that could be compared and the onset's.
Sentence onsetInputsText(const ErrorTrace& trace) {
    const std::optional<IntentSeq> before = trace.steps[trace.onset.first - 1].intent;
    const IntentSeq last = trace.steps[trace.onset.first].intent.value_or(IntentSeq());
    const Epoch epoch = trace.correction.epoch;
    const auto first = before ? trace.log.shifted(epoch, *before, 1) : std::nullopt;
    if (!first || *first >= last) {
        return say("input {}", last.value);
    }
    return say("inputs {} {} {}", first->value,
               trace.log.inputsBetween(epoch, *first, last) == 1 ? "and" : "to", last.value);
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
    const bool startDoubted = trace.basis != nullptr &&
                              trace.steps[trace.onset.first - 1].prediction == nullptr &&
                              facts.once<KeptErrors>().doubts(*trace.basis);
    const bool influenced =
        trace.excused && std::ranges::any_of(step.influences, [&](const Influence* each) {
            return std::ranges::count(each->fields, trace.slots[slot].fieldIndex) > 0;
        });
    if (trace.error(trace.onset.first, slot) == 0 || startDoubted || influenced ||
        (trace.excused && bouncesApart(trace))) {
        return std::nullopt;
    }
    const Sentence contrast = contrastOf(trace, slot);
    const Certainty byItself = undisturbed ? certaintyOfDivergence(trace) : Certainty::Hint;

    Occurrence told{
        .cause = Cause::RulesDiverge,
        .certainty = contrast.empty() ? byItself : Certainty::Firm,
        .ticks = {firstTickOf(trace), trace.correction.tick},
        .text =
            say("{}{}, {} gave {} = {} on the client but {} on the server.{}{}{}", startText(trace),
                undisturbed && !trace.excused ? ", and with nothing else acting on it" : "",
                onsetInputsText(trace), field, predicted, actual, contrast, inputNote(trace, step),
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
                      {SideRole::Server, RecordKind::Influence, true}},
            .leadsTo = {Unexplained, Quantisation},
            // A server that takes the client's word runs no rules of movement.
            .appliesTo = [](const Facts& facts) { return !facts.model.inputs.carryPosition(); },
            .scan = scanStatesAlone,
            .explain = asDivergence};
}

} // namespace syncscope::recorder::diagnosis
