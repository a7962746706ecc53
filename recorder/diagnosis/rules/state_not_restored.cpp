// state-not-restored: a replay starts from something other than the server's state.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/rule.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

Occurrence notRestored(const ErrorTrace& trace, std::size_t slot, Certainty certainty,
                       Sentence text) {
    return {.cause = Cause::StateNotRestored,
            .certainty = certainty,
            .ticks = {trace.basis->tick, trace.correction.tick},
            .text = std::move(text),
            .field = trace.fieldOf(slot)};
}

bool followsReplay(const ErrorTrace& trace) {
    return trace.onset.traced && trace.startsAtBasis() && trace.onset.start == 1;
}

Occurrence wholeStateKept(const ErrorTrace& trace) {
    return Occurrence{
        .cause = Cause::StateNotRestored,
        .certainty = Certainty::Likely,
        .ticks = {trace.basis->tick, trace.correction.tick},
        .text = say("The replay from tick {} went on from where the client was by then, and not "
                    "from the server's state.",
                    trace.basis->tick.value),
        .evidence = {
            trace.facts.cite(trace.facts.own, *trace.steps[1].prediction,
                             say("the replay starts {} off", Length{trace.positionError(1)}))}};
}

/// For each field, the error that a blow began when the two sides last parted in it; else 0.
struct Blows {
    std::map<FieldRef, double> byField;
};

/// Whether a field's error is what is left of a change that one side made alone. One that comes
/// from the rules sets in by degrees, or is a small part of the value.
bool isLeftOfBlow(const ErrorTrace& trace, std::size_t step, std::size_t slot) {
    const FieldRef named = trace.fieldOf(slot);
    const Field& field = trace.slots[slot].field;
    double& blow = trace.facts.memory<Blows>().byField[named];
    const Comparison* after = nullptr;
    for (const Comparison* each = trace.basis; each != nullptr; each = each->previous) {
        if (each->kind != named.kind || each->actual == nullptr || each->predicted.empty()) {
            continue;
        }
        const Value agreed = each->actual->values[slot];
        if (gapOf(field, each->predicted[slot], agreed) > trace.log.toleranceOf(named, agreed)) {
            after = each;
            continue;
        }
        blow = 0;
        if (after != nullptr) {
            const double server = gapOf(field, agreed, after->actual->values[slot]);
            const double client = gapOf(field, agreed, after->predicted[slot]);
            const bool clientAlone = 3 * server < client &&
                                     4 * client > std::abs(agreed.asReal()) &&
                                     trace.serverRecorded(RecordKind::IntentApplied);
            if (3 * client < server || clientAlone) {
                blow = differenceOf(field, after->predicted[slot], after->actual->values[slot]);
            }
        }
        break;
    }
    const double left = blow == 0 ? 0 : trace.error(step, slot) / blow;
    return left > 1 / kGrownError && left < kGrownError;
}

/// A step may set a field outright or drive it to a limit, as a speed to its top. Then a replay
/// ends at the client's old value from any start, and shows nothing of where it began.
/// `earlier` is the prediction that the replay of that step replaced.
bool startShows(const ErrorTrace& trace, std::size_t step, std::size_t slot, Value stale,
                std::span<const Value> earlier) {
    const Field& field = trace.slots[slot].field;
    if (isPosition(field) || !field.isReal()) {
        return true;
    }
    const Value replayed = trace.steps[step].predicted[slot];
    const Value actual = trace.steps[step].server->values[slot];
    const double tolerance = trace.log.toleranceOf(trace.fieldOf(slot), actual);
    const double client = differenceOf(field, stale, replayed);
    const double miss =
        std::abs(client - differenceOf(field, trace.steps.front().server->values[slot], actual));
    const bool movedOn = !earlier.empty() && std::abs(client) > tolerance + 2 * miss &&
                         gapOf(field, earlier[slot], replayed) > tolerance + 4 * miss;
    // A wall that only the server has holds a speed at 0 from any start.
    return isLeftOfBlow(trace, step, slot) ? actual.asReal() != 0 || movedOn : movedOn;
}

/// The client recorded what the replay began from, and that was not the server's state. A field
/// that each step sets outright need not be restored, so an error must follow from it.
std::optional<Occurrence> asRecordedStart(const ErrorTrace& trace) {
    const Comparison& basis = *trace.basis;
    if (!trace.startsAtBasis() || (trace.onset.traced && trace.onset.start > 1)) {
        return std::nullopt;
    }
    const auto stays = std::ranges::find_if(basis.unrestored, [&](const Difference& each) {
        return std::ranges::count(trace.correction.differences, each.slot, &Difference::slot) > 0 ||
               (trace.onset.traced && trace.leaps(1, each.slot));
    });
    const bool disturbed =
        std::ranges::any_of(trace.steps | std::views::drop(1), [](const Step& step) {
            return !step.influences.empty() || !step.mispredicted.empty() || step.hasStandIn() ||
                   step.jump;
        });
    const bool firm = stays != basis.unrestored.end();
    if (!firm && disturbed) {
        return std::nullopt;
    }
    const Difference& wrong = firm ? *stays : basis.unrestored.front();
    const FieldRef named = trace.fieldOf(wrong.slot);
    const FieldValue began{named, wrong.predicted, wrong.server};
    const FieldValue due{named, wrong.server, wrong.predicted};
    Occurrence told =
        notRestored(trace, wrong.slot, firm && !disturbed ? Certainty::Firm : Certainty::Likely,
                    say("The replay from tick {} began with {} = {}, and not with the server's {}.",
                        basis.tick.value, named, began, due));
    told.evidence = {
        trace.facts.cite<Reconcile>(trace.facts.own, basis,
                                    say("the replay begins with {} = {}", named, began)),
        trace.log.citeTruth(basis.tick, say("tick {} has {} = {}", basis.tick.value, named, due))};
    return told;
}

/// The replay changed a field by as much as the server did, but from the value that the client had
/// before it, while it restored the other fields.
std::optional<Occurrence> asStaleStart(const ErrorTrace& trace) {
    if (!followsReplay(trace) || !trace.facts.self.replays || !ranOwnInputs(trace)) {
        return std::nullopt;
    }
    if (replaysFromPresent(trace)) {
        return wholeStateKept(trace);
    }
    // Ticks in which no input ran change nothing.
    std::size_t step = 1;
    while (step + 1 < trace.steps.size() && trace.steps[step].prediction == nullptr) {
        ++step;
    }
    const Step& from = trace.steps.front();
    const Step& to = trace.steps[step];
    const Comparison& basis = *trace.basis;
    const PredictedState* present = trace.log.presentAt(basis.entity, basis.cut);
    const std::size_t slot = trace.leadingSlot(step);
    const Field& field = trace.slots[slot].field;
    const double tolerance = trace.log.toleranceOf(trace.fieldOf(slot), to.server->values[slot]);
    // A wall brings a speed to 0 from any start.
    if (to.prediction == nullptr || (field.isReal() && to.predicted[slot].asReal() == 0) ||
        std::abs(trace.error(step, slot)) <= 4 * tolerance || !to.influences.empty() ||
        std::ranges::any_of(to.applied, [](const IntentApplied* each) {
            return isStandIn(*each) || each->verdict != Verdict::Accepted;
        })) {
        return std::nullopt;
    }
    // A wrong rule may err by the same amount twice, but then the replay changes the prediction.
    const std::span<const Value> before =
        trace.rowIn(trace.log.newest(basis.epoch, *to.intent, basis.entity, basis.cut));
    const bool unchanged = !before.empty() && before[slot] == to.predicted[slot] &&
                           !isPosition(field) &&
                           (basis.recorded || to.prediction->order >= basis.cut);
    const bool replayed = to.prediction->replay && to.prediction->order >= basis.cut;
    for (const PredictedState* kept :
         {replayed ? present : nullptr, unchanged ? basis.prediction : nullptr}) {
        const std::span<const Value> stale = trace.rowIn(kept);
        const auto wentOnFromIt = [&](std::size_t each, double slack) {
            const double miss =
                differenceOf(trace.slots[each].field, stale[each], from.server->values[each]) -
                trace.error(step, each);
            return std::abs(miss) <= std::max(slack, 0.02 * std::abs(trace.error(step, each)));
        };
        bool fits = !stale.empty() && !(field.isReal() && stale[slot].asReal() == 0) &&
                    wentOnFromIt(slot, tolerance) &&
                    gapOf(field, to.predicted[slot], stale[slot]) <
                        gapOf(field, to.predicted[slot], from.server->values[slot]);
        // One coordinate can agree by chance.
        for (std::size_t each = 0; isPosition(field) && each < trace.slots.size(); ++each) {
            fits = fits && (!isPosition(trace.slots[each].field) || wentOnFromIt(each, tolerance));
        }
        if (!fits || !startShows(trace, step, slot, stale[slot], before)) {
            continue;
        }
        // Among the many small errors of a wrong rule, a few come within the tolerance by chance.
        const bool clear =
            kept == present && replayed && wentOnFromIt(slot, tolerance / 20) &&
            trace.serverRecorded(RecordKind::IntentApplied) && !isPosition(field) &&
            gapOf(field, from.server->values[slot], to.server->values[slot]) > tolerance &&
            gapOf(field, stale[slot], to.predicted[slot]) > 0;
        const FieldRef named = trace.fieldOf(slot);
        Occurrence told = notRestored(
            trace, slot, clear ? Certainty::Clear : Certainty::Likely,
            say("The replay from tick {} went on from {} = {}, which the client had {}, and not "
                "from the server's {}.",
                basis.tick.value, named, FieldValue{named, stale[slot], from.server->values[slot]},
                kept == present ? "reached by then" : "predicted for that tick",
                FieldValue{named, from.server->values[slot], stale[slot]}));
        told.evidence = {
            trace.facts.cite(
                trace.facts.own, *kept,
                say("before the replay, {} = {}", named, FieldValue{named, stale[slot]})),
            trace.facts.cite(trace.facts.own, *to.prediction,
                             say("input {} predicts {} = {}", to.intent->value, named,
                                 FieldValue{named, to.predicted[slot], to.server->values[slot]})),
            trace.log.citeTruth(
                to.tick, say("tick {} has {} = {}", to.tick.value, named,
                             FieldValue{named, to.server->values[slot], to.predicted[slot]}))};
        if (!clear && !trace.serverRecorded(RecordKind::Influence)) {
            told.doubt = "Equal pushes in a row could look the same. The server's influence "
                         "records would settle it.";
            told.fallback = Cause::NotEnoughEvidence;
        }
        return told;
    }
    return std::nullopt;
}

std::optional<Occurrence> asWrongStart(const ErrorTrace& trace) {
    if (trace.basis != nullptr && !trace.basis->unrestored.empty()) {
        return asRecordedStart(trace);
    }
    auto told = asStaleStart(trace);
    const std::span<const Value> start = told ? trace.basis->start : std::span<const Value>();
    const bool cleared = !start.empty() && (!told->field || !start[told->field->slot].isAbsent());
    return cleared ? std::nullopt : told;
}

/// The first prediction of a step was right, so the rules agree, and only its replay went wrong.
std::optional<Occurrence> asReplayOnlyError(const ErrorTrace& trace) {
    if (!trace.onset.traced || trace.basis == nullptr ||
        !trace.serverRecorded(RecordKind::Influence) || !ranOwnInputs(trace)) {
        return std::nullopt;
    }
    const std::size_t onset = trace.onset.first;
    const Step& from = trace.steps[onset - 1];
    const Step& to = trace.steps[onset];
    const std::size_t slot = trace.leadingSlot(onset);
    const Field& field = trace.slots[slot].field;
    if (to.prediction == nullptr || !to.prediction->replay || !from.intent) {
        return std::nullopt;
    }
    const PredictedState* first =
        trace.log.firstRun(trace.correction.epoch, *to.intent, trace.correction.entity);
    const std::span<const Value> end = trace.rowIn(first);
    const std::span<const Value> start =
        end.empty() ? end
                    : trace.rowIn(trace.log.newest(trace.correction.epoch, *from.intent,
                                                   trace.correction.entity, first->order));
    const double tolerance = trace.log.toleranceOf(trace.fieldOf(slot), to.server->values[slot]);
    if (start.empty() || std::abs(trace.growth(onset, slot)) <= 4 * tolerance ||
        gapOf(field, start[slot], from.server->values[slot]) > tolerance ||
        gapOf(field, end[slot], to.server->values[slot]) > tolerance) {
        return std::nullopt;
    }
    const FieldRef named = trace.fieldOf(slot);
    const FieldValue right{named, to.server->values[slot], to.predicted[slot]};
    const FieldValue wrong{named, to.predicted[slot], to.server->values[slot]};
    Occurrence told = notRestored(
        trace, slot, Certainty::Likely,
        say("Input {} first gave {} = {}, as it did on the server, but its replay gave {}. So the "
            "step reads something that the replay did not restore.",
            to.intent->value, named, right, wrong));
    told.evidence = {
        trace.facts.cite(trace.facts.own, *first, say("the first run gives {} = {}", named, right)),
        trace.facts.cite(trace.facts.own, *to.prediction,
                         say("the replay gives {} = {}", named, wrong))};
    return told;
}

} // namespace

Rule stateNotRestoredRule() {
    using enum Cause;
    return {.cause = StateNotRestored,
            .name = "state-not-restored",
            .causeClass = CauseClass::Bug,
            .fix =
                "Put everything that a step reads into the snapshot, and restore all of it before "
                "a replay.",
            .needs = {{SideRole::Client, RecordKind::PredictedState}},
            .leadsTo = {CorrectionSkipped, RulesDiverge, Unexplained},
            .prove = asWrongStart,
            .explain = asReplayOnlyError};
}

} // namespace syncscope::recorder::diagnosis
