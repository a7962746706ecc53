// intent-late: the server had to do without an input, and the prediction had used it.

#include "diagnosis/rules/missed_input.hpp"
#include "diagnosis/rules/stall_head_of_line.hpp"

#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// What the server did instead, such as "repeated 811".
Sentence insteadText(const IntentApplied& applied) {
    if (applied.source == IntentSource::Repeated) {
        return applied.repeated ? say("repeated {}", applied.repeated->value)
                                : "repeated the one before";
    }
    if (applied.source == IntentSource::Late) {
        return say("judged its action only in tick {}", applied.tick.value);
    }
    if (applied.source == IntentSource::Own) {
        return say("went on to {}", applied.sequence.value_or(IntentSeq()).value);
    }
    return applied.source == IntentSource::Idle ? "ran an empty input" : "went on without it";
}

Suspect suspectOfMissing(const ErrorTrace& trace, std::size_t step, const IntentApplied& applied,
                         IntentSeq input) {
    return {.step = step, .missing = input, .tell = [&trace, &applied, input] {
                return missedInput(trace.facts, applied, input);
            }};
}

/// The same for a tick that has no intent_applied record to cite.
Suspect suspectOfSilentTick(const ErrorTrace& trace, std::size_t step, Tick tick, IntentSeq input) {
    return {.step = step, .weak = true, .missing = input, .tell = [&trace, step, tick, input] {
                const Facts& facts = trace.facts;
                const IntentApplied none{
                    .time =
                        facts.match.side(*facts.server).clock.toSide(facts.match.timeOfTick(tick)),
                    .epoch = trace.correction.epoch,
                    .tick = tick,
                    .source = IntentSource::None};
                Occurrence told = missedInput(facts, none, input);
                told.evidence.front() = trace.log.citeTruth(
                    trace.steps[step].tick,
                    say("tick {} moves on without input {}", tick.value, input.value));
                return told;
            }};
}

/// Where the server does not say what it ran: an input that its state includes by number, though
/// it had not arrived by its tick, or a tick that used up none.
void suspectByArrivals(const ErrorTrace& trace, std::size_t step, std::vector<Suspect>& suspects) {
    const Facts& facts = trace.facts;
    const auto& fates = facts.once<InputFates>();
    const Step& now = trace.steps[step];
    const auto before = trace.steps[step - 1].intent;
    if (!now.intent || !before) {
        return;
    }
    const auto awaited = trace.shifted(now.intent, 1);
    if (facts.model.inputs.mayBeTickLocked() && awaited &&
        trace.log.inputsBetween(trace.correction.epoch, *before, *now.intent).value_or(now.ticks) <
            now.ticks) {
        suspects.push_back(suspectOfSilentTick(trace, step, now.tick, *awaited));
        return;
    }
    const bool ticked = facts.model.inputs.mayBeTickLocked() && *now.intent - *before == now.ticks;
    for (auto input = trace.shifted(before, 1);
         fates.knowsArrivals() && input && input <= now.intent; input = trace.shifted(input, 1)) {
        const Tick tick =
            ticked ? std::max(now.firstTick(), now.tick - (*now.intent - *input)) : now.tick;
        const auto arrival = fates.arrivalOf(trace.correction.epoch, *input);
        if (!arrival || *arrival > facts.match.timeOfTick(ticked ? tick : tick + 1)) {
            suspects.push_back(suspectOfSilentTick(trace, step, tick, *input));
            return;
        }
        if (*input - *before > facts.ticksIn(kHorizon)) {
            return;
        }
    }
}

/// A step in which no input ran. Where the server then leaves the player be, that does no harm.
void suspectEmptyStep(const ErrorTrace& trace, std::size_t step, std::vector<Suspect>& suspects) {
    const Step& empty = trace.steps[step];
    const EntityView* before = trace.steps[step - 1].server;
    const bool ranNone = std::ranges::all_of(empty.applied, [](const IntentApplied* each) {
        return each->source == IntentSource::None;
    });
    const bool moved = empty.server != nullptr && before != nullptr &&
                       !std::ranges::equal(empty.server->values, before->values);
    const auto awaited = trace.shifted(empty.intent, 1);
    if (!ranNone || !awaited || !trace.facts.model.inputs.movesWithoutInput() ||
        (trace.onset.traced && step != trace.onset.first)) {
        return;
    }
    if (!empty.applied.empty()) {
        suspects.push_back(suspectOfMissing(trace, step, *empty.applied.front(), *awaited));
        suspects.back().weak = true;
    } else if (moved &&
               trace.facts.serverRecorded(RecordKind::IntentApplied, {empty.tick, empty.tick})) {
        suspects.push_back(suspectOfSilentTick(trace, step, empty.tick, *awaited));
    }
}

/// The input that the client made for a tick, where inputs are locked to ticks.
std::optional<IntentSeq> inputMeantFor(const ErrorTrace& trace, Tick tick) {
    const auto found = std::ranges::find_if(trace.log.predictions, [&](const PredictedState& each) {
        return each.epoch == trace.correction.epoch && each.tick == tick;
    });
    return trace.facts.model.inputs.mayBeTickLocked() && found != trace.log.predictions.end()
               ? found->intent
               : std::nullopt;
}

/// Stand-ins, late inputs and inputs that the server passed over.
void suspectMissingInputs(const ErrorTrace& trace, std::size_t step,
                          std::vector<Suspect>& suspects) {
    const Facts& facts = trace.facts;
    if (!facts.server) {
        return;
    }
    if (trace.log.applied.empty()) {
        suspectByArrivals(trace, step, suspects);
        return;
    }
    const Step& now = trace.steps[step];
    std::optional<IntentSeq> newest = trace.steps[step - 1].intent;
    for (const IntentApplied* applied : now.applied) {
        // A stand-in that uses up no number holds the next one's place.
        const auto next = trace.shifted(newest, 1);
        auto missing = applied->sequence ? applied->sequence : next;
        if (isStandIn(*applied) && !missing && !newest) {
            missing = inputMeantFor(trace, applied->tick); // No input has run yet.
        }
        if (isStandIn(*applied) && missing) {
            suspects.push_back(suspectOfMissing(trace, step, *applied, *missing));
        } else if (applied->source == IntentSource::Own && next && applied->sequence > next &&
                   !facts.model.inputs.carryPosition() &&
                   facts.serverRecorded(RecordKind::IntentApplied,
                                        {trace.steps.front().tick + 1, now.tick})) {
            suspects.push_back(suspectOfMissing(trace, step, *applied, *next));
        }
        newest = usesNumber(*applied) ? applied->sequence : newest;
    }
    for (const IntentApplied* applied : now.applied) {
        if (applied->source == IntentSource::Late && applied->sequence) {
            Suspect action = suspectOfMissing(trace, step, *applied, *applied->sequence);
            action.ownPace = true;
            // What an entity does to itself as a late input comes in is that input's action.
            for (const Influence* each : now.influences) {
                action.reach += each->source == each->entity ? each->distance.value_or(0) : 0;
            }
            suspects.push_back(std::move(action));
        }
    }
    suspectEmptyStep(trace, step, suspects);
}

} // namespace

Occurrence missedInput(const Facts& facts, const IntentApplied& applied, IntentSeq input) {
    const MatchTime due = facts.onServer(applied.time);
    InputFate fate = facts.once<InputFates>().fateOf(applied.epoch, input, due);
    const auto [cause, text] = [&]() -> std::pair<Cause, Sentence> {
        if (fate.arrival && applied.source == IntentSource::Late) {
            return {Cause::IntentLate, "arrived after its turn"};
        }
        switch (fate.miss) {
        case Miss::Late:
            return {Cause::IntentLate, say("arrived {} late", fate.arrival->time - due)};
        case Miss::Dropped:
            return {Cause::Stall,
                    say("had waited {} and was dropped from the queue", due - fate.arrival->time)};
        case Miss::NeverMade:
            return {Cause::Stall, "was never made, as the client's clock skipped it"};
        case Miss::NeverSent:
            return {Cause::Stall, "was never sent (no packet is missing: the client dropped it)"};
        case Miss::Lost:
            return {Cause::IntentLost, "never arrived"};
        case Miss::HeldUp:
            return {Cause::IntentLate, "had not arrived in time, and nor had any later one"};
        case Miss::Unknown:
            break;
        }
        return {Cause::NotEnoughEvidence,
                "was late or lost (the server's intent records would tell which)"};
    }();
    Occurrence told{
        .cause = cause,
        .ticks = {applied.tick, applied.tick},
        .time = due,
        .text = say("Input {} {}, so the server {}.", input.value, text, insteadText(applied)),
        .evidence = {facts.cite(facts.server, applied,
                                say("tick {} lacks input {}, and the server {}", applied.tick.value,
                                    input.value, insteadText(applied)))},
        .intent = IntentRef{facts.client, applied.epoch, input}};
    if (fate.miss == Miss::HeldUp ||
        (fate.miss == Miss::Late && fate.arrival->time - due > 500ms)) {
        told.advice =
            "No lead covers a link that stops for this long. Show the player that it is down.";
    }
    if (cause == Cause::IntentLate && !told.advice.empty() && isStream(facts.match, facts.client)) {
        told.advice = kHeadOfLineAdvice;
    }
    if (cause == Cause::Stall) {
        told.advice =
            "Look for a long frame just before. If there is none, the client caught up with a link "
            "that got slower, or a queue was too short.";
    }
    if (fate.arrival) {
        told.evidence.push_back(std::move(*fate.arrival));
    }
    return told;
}

Rule intentLateRule() {
    return {.cause = Cause::IntentLate,
            .name = "intent-late",
            .causeClass = CauseClass::Network,
            .fix = "Send inputs earlier, or let the server's queue hold more of them.",
            .needs = {{SideRole::Server, RecordKind::IntentApplied}},
            .suspects = suspectMissingInputs};
}

} // namespace syncscope::recorder::diagnosis
