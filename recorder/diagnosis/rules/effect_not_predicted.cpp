// effect-not-predicted: a steady effect, such as a moving platform, is corrected for as long as it
// lasts, though the client has long had news of it.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/server_effect_predicted.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// For how long each effect, by its reason, has been corrected after the client had heard of it.
struct CorrectedEffects {
    std::map<std::string, Micros, std::less<>> spans;
};

/// The tick since which the same has acted on the entity. It pauses in ticks that run no input.
Tick startOf(const ErrorTrace& trace, const Influence& effect) {
    Tick since = effect.tick;
    for (std::size_t index = trace.influences.size(); index > 0; --index) {
        const Influence& each = trace.influences[index - 1];
        if (each.tick < since && since - each.tick <= 1 + trace.facts.ticksIn(100ms) &&
            each.source == effect.source && each.reason == effect.reason) {
            since = each.tick;
        }
    }
    return since;
}

bool comesFromABody(const ErrorTrace& trace, const Influence& effect) {
    const EntityView* source = trace.facts.states.find(effect.source, effect.tick);
    return trace.facts.model.isPlayer(effect.source) ||
           (source != nullptr && source->row->kind == trace.correction.kind);
}

/// Whether the error arose only in the fields that an effect names. A bump would show in others
/// too.
bool onlyTouched(const ErrorTrace& trace, const Influence& effect) {
    for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
        if (trace.leaps(trace.onset.first, slot) &&
            std::ranges::count(effect.fields, trace.slots[slot].fieldIndex) == 0) {
            return false;
        }
    }
    return true;
}

std::optional<Occurrence> asUnpredictedEffect(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const Comparison& correction = trace.correction;
    if (!trace.onset.traced || !trace.startsAtBasis() || correction.previous == nullptr ||
        errorsInARow(correction, 3) < 3) {
        return std::nullopt;
    }
    const Step& step = trace.steps[trace.onset.first];
    const std::size_t slot = trace.leadingSlot(trace.onset.first);
    const auto steady = std::ranges::find_if(step.influences, [&](const Influence* each) {
        return touches(*each, trace.slots[slot]) && !comesFromABody(trace, *each) &&
               startOf(trace, *each) < trace.steps.front().tick;
    });
    // Anything else in that step may be the cause, beside an effect that is predicted well.
    const auto other = [&](const Influence* each) {
        return each->reason != (*steady)->reason && touches(*each, trace.slots[slot]);
    };
    if (steady == step.influences.end() || std::ranges::any_of(step.influences, other) ||
        step.hasStandIn()) {
        return std::nullopt;
    }
    const Influence& effect = **steady;
    if (std::ranges::any_of(step.mispredicted,
                            [&](const Influence* each) { return sameEffect(*each, effect); })) {
        return std::nullopt;
    }
    if (effect.distance &&
        trace.positionGrowth(trace.onset.first) >
            2 * kReachMargin * *effect.distance * static_cast<double>(step.ticks) + trace.slack()) {
        return std::nullopt;
    }
    if (!onlyTouched(trace, effect) && neighbourOf(trace)) {
        return std::nullopt;
    }
    Micros& corrected = facts.memory<CorrectedEffects>().spans[std::string(effect.reason)];
    corrected += std::min(facts.spanOf({correction.previous->tick, correction.tick}), kOtherPause);
    const Tick since = startOf(trace, effect);
    const Sentence what = effectName(effect);
    return Occurrence{
        .cause = Cause::EffectNotPredicted,
        .certainty = corrected >= kSteadyEffect &&
                             facts.spanOf({since, correction.tick}) >= kSteadyEffect / 2
                         ? Certainty::Firm
                         : Certainty::Hint,
        .ticks = {step.firstTick(), correction.tick},
        .text =
            say("The server has applied {} without a break for {} or more, so the client knows of "
                "it, and still mispredicts it snapshot after snapshot.",
                what, facts.spanOf({since, correction.tick})),
        .evidence = {facts.cite(facts.server, effect,
                                say("tick {} applies {}", effect.tick.value, what))},
        .field = trace.fieldOf(slot),
        .fallback = Cause::ServerEffect};
}

} // namespace

Rule effectNotPredictedRule() {
    using enum Cause;
    return {.cause = EffectNotPredicted,
            .name = "effect-not-predicted",
            .causeClass = CauseClass::Bug,
            .fix =
                "Run the effect in the client's step too, as it is at the predicted tick and not "
                "as it is drawn.",
            .needs = {{SideRole::Server, RecordKind::Influence}},
            .leadsTo = {RulesDiverge, Unexplained},
            .prove = asUnpredictedEffect};
}

} // namespace syncscope::recorder::diagnosis
