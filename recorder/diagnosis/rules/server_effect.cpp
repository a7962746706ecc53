// server-effect: a stun, push or respawn that the client could not know of yet.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/rule.hpp"
#include "diagnosis/rules/rules_diverge_contrast.hpp"
#include "diagnosis/rules/server_effect_predicted.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether it changed a field that a step may read, other than the position. Health matters to a
/// step only when it runs out or returns.
bool steers(const ErrorTrace& trace, const Influence& influence, bool predicted) {
    const EntityView* before = trace.facts.states.find(influence.entity, influence.tick - 1);
    const EntityView* after = trace.facts.states.find(influence.entity, influence.tick);
    const auto alive = [&](const EntityView* entity) {
        return entity != nullptr &&
               trace.facts.match.rows().number(entity->row->kind, entity->values, Role::Health) > 0;
    };
    return std::ranges::any_of(trace.slots, [&](const Slot& slot) {
        const Field& field = slot.field;
        const bool inert = isPosition(field) || field.role == Role::MaxHealth ||
                           (field.role == Role::Health && alive(before) && alive(after));
        return field.predicted == predicted && !inert && touches(influence, slot);
    });
}

Occurrence effect(const ErrorTrace& trace, const Influence& influence) {
    const Facts& facts = trace.facts;
    const std::vector<Field>& fields =
        facts.match.description().kinds[trace.correction.kind].fields;
    std::string changed;
    for (const std::uint16_t field :
         influence.fields.first(std::min<std::size_t>(influence.fields.size(), 6))) {
        changed += field < fields.size() ? (changed.empty() ? "" : ", ") + fields[field].name : "";
    }
    Sentence what = influence.distance > 0
                        ? say("moved it {}", Length{*influence.distance})
                        : say("changed its {}", changed.empty() ? "state" : changed);
    if (!influence.reason.empty()) {
        what += say(" ({})", influence.reason);
    }
    const Sentence instead = predictedInstead(trace, influence);
    return {.cause = Cause::ServerEffect,
            .text = say("The server {}{}.", what,
                        instead.empty() ? ", which the client could not know of yet" : instead),
            .evidence = {facts.cite(facts.server, influence,
                                    say("tick {} {}", influence.tick.value, what))}};
}

Suspect suspectOf(const ErrorTrace& trace, std::size_t step, const Influence& influence) {
    const bool moves = std::ranges::any_of(trace.slots, [&](const Slot& slot) {
        return isPosition(slot.field) && touches(influence, slot);
    });
    const double unstated = moves ? trace.serverMove(step) + trace.predictedMove(step) : 0;
    return {.step = step,
            .reach = influence.distance.value_or(unstated),
            .ownPace = steers(trace, influence, true) || steers(trace, influence, false),
            .tell = [&trace, &influence] { return effect(trace, influence); }};
}

/// What an entity does to itself as a late input comes in is that input's action.
bool isLateAction(const Step& step, const Influence& influence) {
    return influence.source == influence.entity &&
           std::ranges::any_of(step.applied, [](const IntentApplied* each) {
               return each->source == IntentSource::Late && each->sequence;
           });
}

/// An earlier influence on a field that the client does not predict, but that its step may read.
void suspectHiddenEffect(const ErrorTrace& trace, std::size_t step,
                         std::vector<Suspect>& suspects) {
    const Step& now = trace.steps[step];
    // The client knew of all up to the newest snapshot that it had when it predicted this step.
    const Comparison* known = trace.correction.previous;
    while (known != nullptr && now.prediction != nullptr && known->cut > now.prediction->order) {
        known = known->previous;
    }
    const Influence* unknown = lastOf(trace.influences, [&](const Influence& each) {
        return each.tick <= now.tick && (known == nullptr || each.tick > known->tick) &&
               steers(trace, each, false) && !trace.foresaw(each);
    });
    if (unknown != nullptr) {
        suspects.push_back({.step = step, .ownPace = true, .weak = true, .tell = [&trace, unknown] {
                                return effect(trace, *unknown);
                            }});
    }
}

/// Influences and jumps that changed a predicted field in that step.
void suspectEffects(const ErrorTrace& trace, std::size_t step, std::vector<Suspect>& suspects) {
    const Step& now = trace.steps[step];
    const bool traced = trace.onset.traced;
    const std::size_t before = suspects.size();
    for (const Influence* influence : now.influences) {
        bool shows = false;
        for (std::size_t slot = 0; slot < trace.slots.size() && !shows; ++slot) {
            shows = trace.log.counts(trace.fieldOf(slot)) &&
                    touches(*influence, trace.slots[slot]) &&
                    (!traced || trace.changes(step, slot));
        }
        // One that stops a move changes the position without naming it.
        if (!isLateAction(now, *influence) &&
            (shows || (steers(trace, *influence, true) && (!traced || trace.leaps(step))) ||
             (!traced && steers(trace, *influence, false)))) {
            suspects.push_back(suspectOf(trace, step, *influence));
        }
    }
    suspectPredictedEffects(trace, step, suspects);
    const bool foreseen = (now.predictedFlags & kJumpFlags) != 0 ||
                          (traced && trace.positionGrowth(step) < trace.serverMove(step) / 2);
    const bool stated =
        std::any_of(suspects.begin() + static_cast<std::ptrdiff_t>(before), suspects.end(),
                    [&](const Suspect& each) { return each.reach > trace.serverMove(step) / 2; });
    if (now.jump && !foreseen && !stated) {
        suspects.push_back({.step = step,
                            .reach = trace.serverMove(step),
                            .ownPace = true,
                            .tell = [&trace, &now] {
                                return Occurrence{
                                    .cause = Cause::ServerEffect,
                                    .text =
                                        "The server teleported or respawned it, which the client "
                                        "could not know of yet.",
                                    .evidence = {trace.log.citeTruth(
                                        *now.jump, say("tick {} marks a jump", now.jump->value))}};
                            }});
    }
    if (step == trace.onset.first && trace.isDriven()) {
        suspectHiddenEffect(trace, step, suspects);
    }
}

/// The slot to tell of: the one that leads the error, unless the blow is a move that left it alone.
std::size_t blownSlot(const ErrorTrace& trace, bool isMove) {
    const std::size_t onset = trace.onset.first;
    const auto changeOf = [&](std::size_t slot) {
        const Value from = trace.steps[onset - 1].server->values[slot];
        const double gap =
            gapOf(trace.slots[slot].field, from, trace.steps[onset].server->values[slot]);
        return gap > floatNoise(trace.slots[slot].field, from) ? gap : 0;
    };
    std::size_t chosen = trace.leadingSlot(onset);
    if (isMove && changeOf(chosen) == 0) {
        for (std::size_t slot = 0; slot < trace.slots.size(); ++slot) {
            chosen = isPosition(trace.slots[slot].field) && changeOf(slot) > changeOf(chosen)
                         ? slot
                         : chosen;
        }
    }
    return chosen;
}

/// Where influences are not recorded: one sudden change on the server alone.
std::optional<Occurrence> asSingleBlow(const ErrorTrace& trace) {
    if (!trace.facts.server || !trace.onset.traced || trace.serverRecorded(RecordKind::Influence) ||
        stoodBefore(trace)) {
        return std::nullopt;
    }
    const std::size_t onset = trace.onset.first;
    const Step& step = trace.steps[onset];
    const double moves = trace.longestInputMove() * step.moves();
    const bool beyondAnyInput = trace.positionGrowth(onset) > 2 * moves + trace.slack() &&
                                trace.serverMove(onset) > trace.predictedMove(onset);
    const std::size_t slot = trace.leadingSlot(onset);
    // A missed input would look like a blow, but takes more away than it adds.
    const Field& described = trace.slots[slot].field;
    const Step& before = trace.steps[onset - 1];
    const bool added = gapOf(described, before.server->values[slot], step.server->values[slot]) >
                       3 * gapOf(described, before.predicted[slot], step.predicted[slot]);
    // One step more of what both sides do, such as falling, is no blow.
    const bool bothChange =
        !added && !isPosition(described) &&
        differenceOf(described, before.server->values[slot], step.server->values[slot]) *
                differenceOf(described, before.predicted[slot], step.predicted[slot]) >
            0;
    if (!beyondAnyInput &&
        (bothChange || whoSwerved(trace) != Swerved::Server || (!ranOwnInputs(trace) && !added) ||
         (errorsInARow(trace.correction, 3) >= 3 && joltOf(trace) != Jolt::Single))) {
        return std::nullopt;
    }
    const std::size_t blown = blownSlot(trace, beyondAnyInput);
    const FieldRef field = trace.fieldOf(blown);
    const Field& told = trace.slots[blown].field;
    const Value from = before.server->values[blown];
    const Value to = step.server->values[blown];
    const bool holds = gapOf(told, from, to) <= floatNoise(told, from);
    const Sentence what = holds ? say("holds {} at {}", field, FieldValue{field, to, std::nullopt})
                                : say("takes {} from {} to {}", field, FieldValue{field, from, to},
                                      FieldValue{field, to, from});
    return Occurrence{
        .cause = Cause::ServerEffect,
        .ticks = {step.firstTick(), trace.correction.tick},
        .text =
            say("The server alone {}{}, as {} does. Its influence records would say what it was.",
                what, holds ? "" : " at once",
                holds                               ? "a wall, a stun or a tick without an input"
                : told.isReal() && to.asReal() == 0 ? "a landing, a wall or a stun"
                                                    : "a push or a hit"),
        .evidence = {trace.log.citeTruth(step.tick, say("tick {} {}", step.tick.value, what))},
        .advice = "If the game means it, nothing is broken: record it as an influence. If not, the "
                  "server's step is at fault.",
        .guess = true};
}

} // namespace

Rule serverEffectRule() {
    return {.cause = Cause::ServerEffect,
            .name = "server-effect",
            .causeClass = CauseClass::Expected,
            .fix = "Nothing is broken. Fade the correction, or announce the effect earlier.",
            .needs = {{SideRole::Server, RecordKind::Influence}},
            .suspects = suspectEffects,
            .explain = asSingleBlow,
            .coversGuessed = true};
}

} // namespace syncscope::recorder::diagnosis
