#include "diagnosis/rules/server_effect_predicted.hpp"

#include "diagnosis/facts/error_shape.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

Occurrence mispredictedEffect(const ErrorTrace& trace, const Step& step, const Influence& guess) {
    const Facts& facts = trace.facts;
    const std::int64_t near = facts.ticksIn(kOtherPause + facts.roundTrip());
    const TickRange ticks{step.firstTick() - near, step.tick + near};
    const auto applied = facts.influencesOn(guess.entity, ticks);
    const Influence* nearest = nullptr;
    for (const Influence& each : applied) {
        if (sameEffect(each, guess) &&
            (nearest == nullptr ||
             std::abs(each.tick - step.tick) < std::abs(nearest->tick - step.tick))) {
            nearest = &each;
        }
    }
    const Sentence what = effectName(guess);
    Occurrence told{
        .cause = Cause::ServerEffect,
        .text = say("The client predicted {} for tick {}, {}.", what, step.tick.value,
                    nearest == nullptr
                        ? "and the server did not apply it"
                        : say("and the server applied it in tick {}", nearest->tick.value)),
        .evidence = {facts.cite(facts.own, guess, say("the client predicts {}", what))},
        .advice = "Nothing is broken if this is rare. Otherwise set off the effect by the same "
                  "condition and state on both sides."};
    if (nearest != nullptr) {
        told.evidence.push_back(facts.cite(facts.server, *nearest,
                                           say("tick {} applies {}", nearest->tick.value, what)));
    }
    return told;
}

Sentence parentChangeText(const ErrorTrace& trace, EntityId from, EntityId to, Tick tick) {
    const EntityId parent = to == kNoEntity ? from : to;
    const EntityView* row = trace.log.truth(parent, tick);
    return say("{} {}", to == kNoEntity ? "off" : "on",
               EntityName{parent, row != nullptr ? row->row->kind : std::uint16_t{UINT16_MAX}});
}

} // namespace

Sentence effectName(const Influence& effect) {
    return effect.reason.empty() ? "an effect" : say("the effect \"{}\"", effect.reason);
}

void suspectPredictedEffects(const ErrorTrace& trace, std::size_t step,
                             std::vector<Suspect>& suspects) {
    const Step& now = trace.steps[step];
    for (const Influence* guess : now.mispredicted) {
        bool shows = false;
        for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
            shows = shows || (touches(*guess, trace.slots[slot]) &&
                              (!trace.onset.traced || trace.changes(step, slot)));
        }
        // If the server applied it at another size, the server's own record tells that.
        const auto applied = std::ranges::find_if(
            now.influences, [&](const Influence* each) { return sameEffect(*each, *guess); });
        if (shows) {
            suspects.push_back({.step = step,
                                .reach = guess->distance.value_or(trace.predictedMove(step)),
                                .tell = [&trace, &now, guess, applied] {
                                    Occurrence told = mispredictedEffect(trace, now, *guess);
                                    if (applied != now.influences.end()) {
                                        told.text =
                                            say("The server applied {}{}.", effectName(**applied),
                                                predictedInstead(trace, **applied));
                                    }
                                    return told;
                                }});
        }
    }
}

Sentence predictedInstead(const ErrorTrace& trace, const Influence& applied) {
    Sentence text;
    for (const Influence* each : trace.predictedEffects) {
        const std::size_t index = trace.stepOf(*each);
        if (!sameEffect(*each, applied) || index == 0) {
            continue;
        }
        const Step* step = index < trace.steps.size() ? &trace.steps[index] : nullptr;
        if (step != nullptr && std::ranges::count(step->mispredicted, each) == 0) {
            continue;
        }
        if (step != nullptr && std::ranges::count(step->influences, &applied) > 0) {
            return say(", which the client predicted as {} in place of {}",
                       Length{each->distance.value_or(0)}, Length{applied.distance.value_or(0)});
        }
        text = text.empty()
                   ? say(", which the client predicted for tick {} in place of {}",
                         (step != nullptr ? step->tick : each->tick).value, applied.tick.value)
                   : text;
    }
    return text;
}

std::optional<Occurrence> asChangeOfParent(const ErrorTrace& trace) {
    const Match& match = trace.facts.match;
    const Comparison& correction = trace.correction;
    const auto slot = match.description().kinds[correction.kind].findSlot(Role::Parent);
    if (!slot) {
        return std::nullopt;
    }
    // A game may leave the field out while there is no parent.
    const auto differ = [&](std::span<const Value> a, std::span<const Value> b) {
        return !a.empty() && !b.empty() &&
               parentOf(match, correction.kind, a) != parentOf(match, correction.kind, b);
    };
    const Tick since = trace.steps[trace.onset.start - 1].tick;
    const Step* guessed = nullptr;
    for (const Step& step : std::span(trace.steps).subspan(trace.onset.start - 1)) {
        if (guessed == nullptr && step.server != nullptr &&
            differ(step.predicted, step.server->values)) {
            guessed = &step;
        }
    }
    // While the two sides have other parents, the client may still be waiting for the news.
    const Tick first =
        since - (guessed != nullptr ? trace.facts.ticksIn(2 * trace.facts.roundTrip()) : 0);
    const EntityView* after = nullptr;
    Tick changed = correction.tick;
    for (Tick tick = correction.tick; tick >= first; tick = tick - 1) {
        const EntityView* row = trace.log.truth(correction.entity, tick);
        if (row == nullptr || row->row->kind != correction.kind) {
            continue;
        }
        if (after != nullptr && differ(row->values, after->values)) {
            const Sentence what =
                parentChangeText(trace, parentOf(match, *row), parentOf(match, *after), changed);
            return Occurrence{
                .cause = Cause::ServerEffect,
                .ticks = {changed, correction.tick},
                .text = say("It got {} in tick {}, which the client could not predict exactly.",
                            what, changed.value),
                .evidence = {trace.log.citeTruth(
                    changed, say("in tick {} it gets {}", changed.value, what))}};
        }
        after = row;
        changed = tick;
    }
    if (guessed == nullptr || guessed->prediction == nullptr ||
        !trace.log.counts(trace.fieldOf(*slot)) || guessed == &trace.steps.front() ||
        errorsInARow(correction, kLikelySightings) >= kLikelySightings) {
        return std::nullopt;
    }
    const Sentence what =
        parentChangeText(trace, parentOf(match, *guessed->server),
                         parentOf(match, correction.kind, guessed->predicted), guessed->tick);
    return Occurrence{
        .cause = Cause::ServerEffect,
        .ticks = {guessed->firstTick(), correction.tick},
        .text = say("The client predicted that it got {}, and on the server it had not.", what),
        .evidence = {trace.facts.cite(trace.facts.own, *guessed->prediction,
                                      say("in this prediction it has got {}", what))}};
}

} // namespace syncscope::recorder::diagnosis
