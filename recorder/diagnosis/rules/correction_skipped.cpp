// correction-skipped: the client held a differing server state, and did not reconcile.

#include "diagnosis/facts/error_shape.hpp"
#include "diagnosis/rules/kept_errors.hpp"
#include "diagnosis/rules/missing_replays.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// An error that has outlasted some snapshots.
struct StandingError {
    Occurrence told;
    double distance = 0; ///< At first.
    std::size_t snapshots = 0;
    std::size_t changes = 0; ///< Snapshots at which it was not as at the one before.
    bool gross = false;      ///< Beyond any doubt about how the game measures its tolerance.
    bool reported = false;
};

struct StandingErrors {
    std::map<std::pair<Epoch, EntityId>, StandingError> byEntity;
};

/// The slot in which the row that the client received differs most clearly from its prediction,
/// and whether it does so grossly.
std::optional<std::pair<Difference, bool>> disagreementOf(const PredictionLog& log,
                                                          const Comparison& each) {
    const bool views = log.facts.supplies(log.facts.own, RecordKind::ReceivedState);
    // A replay that is not on record may have changed the prediction, even one for another entity's
    // sake.
    const bool outOfDate = each.recorded && !log.facts.self.replays && each.basis != nullptr &&
                           each.prediction != nullptr && each.prediction->order < each.basis->cut;
    const EntityView* received = each.beyondTolerance.empty() || outOfDate ? nullptr
                                 : views ? log.received(each.entity, each.tick)
                                         : each.actual;
    std::optional<std::pair<Difference, bool>> found;
    for (Difference difference : each.beyondTolerance) {
        if (received == nullptr || received->row->kind != each.kind) {
            break;
        }
        difference.server = received->values[difference.slot];
        const Field& field = log.facts.fieldOf({each.kind, difference.slot});
        const double gap = gapOf(field, difference.predicted, difference.server);
        const double doubt =
            field.isReal() ? std::max({field.tolerance, 2 * ownerStepOf(field), kUnstatedTolerance})
                           : 0;
        if (gap > field.tolerance + floatNoise(field, difference.server) &&
            !(found && found->second)) {
            found = {difference, gap > field.tolerance + doubt};
        }
    }
    return found;
}

Occurrence standingOccurrence(const PredictionLog& log, const Comparison& each, Difference wrong) {
    const Facts& facts = log.facts;
    const FieldRef field{each.kind, wrong.slot};
    const FieldValue ours{field, wrong.predicted, wrong.server};
    const FieldValue theirs{field, wrong.server, wrong.predicted};
    const std::int64_t input = each.ackedIntent->value;
    Occurrence told{
        .cause = Cause::CorrectionSkipped,
        .ticks = {each.tick, each.tick},
        .time = facts.onClient(each.time),
        .entity = each.entity,
        .size = gapOf(facts.fieldOf(field), wrong.predicted, wrong.server),
        .unit = facts.fieldOf(field).unit,
        .text =
            say("the client predicted {} = {} for input {} and received {}, but did not correct "
                "it, then or at the next snapshots.",
                field, ours, input, theirs),
        .evidence = {log.citeTruth(each.tick,
                                   say("tick {} has {} = {}", each.tick.value, field, theirs))},
        .intent = IntentRef{facts.client, each.epoch, {input}},
        .field = field};
    if (each.prediction != nullptr) {
        told.evidence.push_back(facts.cite(facts.own, *each.prediction,
                                           say("input {} predicts {} = {}", input, field, ours)));
    }
    if (!each.replayExpected && !facts.supplies(facts.own, RecordKind::Reconcile)) {
        told.doubt =
            facts.self.corrects
                ? "No input was pending, so it may have taken the state and erred anew. Its "
                  "reconcile records would settle it."
                : "This client shows no correction at all, which its game may intend. Its "
                  "reconcile records would settle it.";
    }
    return told;
}

/// A game may compare only in its next frame, and a hidden or stalled one gets snapshots without
/// any.
bool predictedSinceSnapshotBefore(const PredictionLog& log, const Comparison& each) {
    if (each.recorded || each.previous == nullptr) {
        return true;
    }
    const PredictedState* present = log.presentAt(each.entity, each.cut);
    return present != nullptr && present->order > each.previous->cut;
}

void followStandingError(const PredictionLog& log, const Comparison& each, Occurrences& found) {
    const Facts& facts = log.facts;
    auto& errors = facts.memory<StandingErrors>().byEntity;
    const bool sameAck = each.previous != nullptr && each.previous->ackedIntent == each.ackedIntent;
    const bool actedOn =
        (!each.beyondTolerance.empty() && facts.once<MissingReplays>().near(each) != nullptr) ||
        (each.rebases && !facts.once<KeptErrors>().doubts(each)) ||
        (each.recorded && each.decision == Decision::Skipped) ||
        (each.comparedIntent && each.comparedIntent != each.ackedIntent);
    if (each.withheld) {
        return;
    }
    const auto wrong = actedOn ? std::nullopt : disagreementOf(log, each);
    if (!wrong) {
        if (actedOn || !each.predicted.empty()) {
            errors.erase({each.epoch, each.entity});
        }
        return;
    }
    const auto [place, fresh] = errors.try_emplace({each.epoch, each.entity});
    StandingError& error = place->second;
    const bool told = facts.supplies(facts.own, RecordKind::Reconcile);
    // An error that has mostly gone was corrected unseen, and what is left is another.
    if (fresh || (!told && !error.reported && each.magnitude < error.distance / 4)) {
        error = {.told = standingOccurrence(log, each, wrong->first), .distance = each.magnitude};
    }
    error.told.doubt = each.replayExpected ? Sentence() : error.told.doubt;
    // With no new ack, a game may not compare. But if it turns out to skip, it began here.
    error.snapshots += !sameAck && predictedSinceSnapshotBefore(log, each) ? 1 : 0;
    error.gross = error.gross || wrong->second;
    const TimeRange span{error.told.time, facts.onClient(each.time)};
    error.changes += each.mispredicted && !sameAck ? 1 : 0;
    // A small error that keeps changing may be corrected unseen, and arise anew each time.
    const bool isOneError = told || facts.self.replays || 2 * error.changes <= error.snapshots ||
                            facts.once<KeptErrors>().doubts(each);
    const bool stands =
        !sameAck && isOneError && error.gross && error.snapshots >= kStandingSnapshots &&
        span.last - span.first >= (told ? kStandingTime : kStandingTimeUnrecorded) &&
        (!told || facts.recorded(facts.own, RecordKind::Reconcile, span)) &&
        facts.recorded(facts.own, RecordKind::PredictedState, span);
    error.told.ticks.last = each.tick;
    error.told.certainty = stands ? Certainty::Firm : Certainty::Hint;
    error.told.continues = error.reported || !stands;
    error.reported = error.reported || stands;
    // Where a correction would leave no record, an error that does not last dates nothing.
    if (error.reported || error.told.doubt.empty()) {
        found.push_back(error.told);
    }
}

/// Whether a reconcile's own figures show an error beyond the tolerance.
bool admitsError(const Facts& facts, const Reconcile& reconcile) {
    if (reconcile.kind >= facts.match.description().kinds.size()) {
        return reconcile.magnitude > 0;
    }
    const std::vector<Slot>& slots = facts.slotsOf(reconcile.kind);
    const auto x = facts.match.description().kinds[reconcile.kind].findSlot(Role::PositionX);
    return (x && reconcile.magnitude >
                     2 * slots[*x].field.tolerance + facts.positionSlack(reconcile.kind)) ||
           std::ranges::any_of(reconcile.differences, [&](const Difference& each) {
               const Field& field = slots[each.slot].field;
               return gapOf(field, each.predicted, each.server) >
                      std::max(field.tolerance, ownerStepOf(field)) +
                          floatNoise(field, each.server);
           });
}

void findSkippedCorrections(const Facts& facts, Occurrences& found) {
    const auto& log = facts.once<PredictionLog>();
    for (const Comparison& each : log.comparisons) {
        if (!facts.judgesOnClient(each.time) || !facts.self.drives(each.entity)) {
            continue;
        }
        followStandingError(log, each, found);
        if (each.recorded && each.decision == Decision::Skipped && admitsError(facts, each)) {
            found.push_back(
                {.cause = Cause::CorrectionSkipped,
                 .ticks = {each.tick, each.tick},
                 .time = facts.onClient(each.time),
                 .entity = each.entity,
                 .size = each.magnitude,
                 .unit = facts.lengthUnit(),
                 .impact = 0.2,
                 .text = say("the client found an error beyond the tolerance, {} in position, and "
                             "left it standing.",
                             Length{each.magnitude}),
                 .evidence = {facts.cite<Reconcile>(facts.own, each, "the decision is to skip")}});
        }
    }
}

bool followsCorrection(const ErrorTrace& trace) {
    return trace.onset.traced && trace.startsAtBasis() && trace.basis->recorded &&
           trace.basis->unrestored.empty() && trace.basis->isCorrection() &&
           trace.basis->magnitude > trace.slack();
}

Occurrence emptyCorrection(const ErrorTrace& trace, const PredictedState& next) {
    const Comparison& basis = *trace.basis;
    return {.cause = Cause::CorrectionSkipped,
            .certainty = Certainty::Likely,
            .ticks = {basis.tick, trace.correction.tick},
            .text = say("That error was there at tick {} already. The client recorded a correction "
                        "then, but {}.",
                        basis.tick.value,
                        next.order < basis.cut ? "kept its old predictions"
                                               : "went on from its own position"),
            .evidence = {trace.facts.cite<Reconcile>(
                trace.facts.own, basis,
                say("an error of {} is to be corrected", Length{basis.magnitude}))}};
}

/// A wall that only the client has brings a replay back to the old predictions, which are then not
/// recorded again. The wrong coordinate stands still, while the entity slides or later replays
/// show.
bool isPinned(const ErrorTrace& trace, const Step& step) {
    const auto before = trace.positionIn(trace.rowIn(trace.basis->prediction));
    const auto after = trace.positionIn(step.predicted);
    if (!before || !after) {
        return false;
    }
    const Position error = *before - trace.placeIn(trace.steps.front().server->values);
    const auto axis = std::ranges::max({&Position::x, &Position::y, &Position::z}, {},
                                       [&](auto each) { return std::abs(error.*each); });
    return (*before).*axis == (*after).*axis &&
           (*before != *after ||
            std::ranges::any_of(trace.log.predictions, [&](const PredictedState& each) {
                return each.replay && each.order > trace.basis->cut;
            }));
}

/// The error is the one that the client had said it corrected.
std::optional<Occurrence> asEmptyCorrection(const ErrorTrace& trace) {
    const Step& step = trace.steps[trace.onset.first];
    if (!followsCorrection(trace) || trace.onset.first != 1 || step.prediction == nullptr ||
        step.prediction->order >= trace.basis->cut ||
        trace.positionError(1) < trace.basis->magnitude / 2 || isPinned(trace, step)) {
        return std::nullopt;
    }
    return emptyCorrection(trace, *step.prediction);
}

/// How far a prediction is from where the two before it lead, if they are of the inputs before.
std::optional<double> swerveAt(const ErrorTrace& trace, const PredictedState& prediction) {
    const auto placeBefore = [&](std::int64_t inputs) {
        const auto input = trace.shifted(prediction.intent, -inputs);
        return trace.positionIn(
            trace.rowIn(input ? trace.log.newest(prediction.epoch, *input, trace.correction.entity,
                                                 prediction.order)
                              : nullptr));
    };
    const auto older = placeBefore(2);
    const auto newer = placeBefore(1);
    const auto place = trace.positionIn(trace.rowIn(&prediction));
    return older && newer && place ? std::optional(distance(*place - *newer, *newer - *older))
                                   : std::nullopt;
}

/// A body that presses against another is pushed back by the same length in every step. The error
/// then stays as it was, and neither side moves, though each correction is made.
bool mayBeHeldBack(const ErrorTrace& trace, std::size_t lastStep, double error) {
    double pushed = 0;
    for (std::size_t step = 1; step <= lastStep; ++step) {
        for (const Influence* each : trace.steps[step].influences) {
            pushed += each->distance.value_or(error);
        }
    }
    return trace.serverRecorded(RecordKind::Influence) ? pushed > error / 2
                                                       : static_cast<bool>(neighbourOf(trace));
}

/// The first prediction after the acked input still has the error that was to be corrected, so no
/// field was restored. That shows even with no input pending, and so no old predictions to keep.
std::optional<Occurrence> asUnmovedByCorrection(const ErrorTrace& trace) {
    // Where only some of a replay's states are recorded, the others look as if they were kept.
    const auto replayed = [](const Step& each) {
        return each.prediction != nullptr && each.prediction->replay;
    };
    if (!followsCorrection(trace) || trace.correction.magnitude < trace.basis->magnitude / 2 ||
        std::ranges::any_of(trace.steps, replayed)) {
        return std::nullopt;
    }
    std::size_t next = 1;
    while (next + 1 < trace.steps.size() && trace.steps[next].prediction == nullptr) {
        ++next;
    }
    const Step& step = trace.steps[next];
    const auto own = trace.positionIn(trace.rowIn(trace.basis->prediction));
    const auto first = trace.shifted(trace.basis->ackedIntent, 1);
    const PredictedState* onward = trace.predictionFor(first);
    if (!own || step.prediction == nullptr || onward == nullptr || onward->replay ||
        isPinned(trace, step)) {
        return std::nullopt;
    }
    const Position start = trace.placeIn(trace.steps.front().server->values);
    const Position end = trace.placeIn(step.server->values);
    const Position predicted = trace.placeIn(step.predicted);
    const double error = distance(start, *own);
    const double change = distance(start - *own, end - predicted);
    // A game that eases towards the server's state takes away more than this.
    const double least = error / 20;
    const bool beyondStep = change < least &&
                            error > 2 * (distance(start, end) + distance(*own, predicted)) &&
                            !mayBeHeldBack(trace, next, error);
    // Old predictions never swerve, and a second push or bump may leave the same error after a
    // replay.
    const bool keptCourse = onward->order >= trace.basis->cut && change < error / 2 &&
                            swerveAt(trace, *onward).value_or(error) < least &&
                            step.influences.empty() && !neighbourOf(trace);
    return error > 4 * trace.slack() && (beyondStep || keptCourse)
               ? std::optional(emptyCorrection(trace, *onward))
               : std::nullopt;
}

} // namespace

Rule correctionSkippedRule() {
    using enum Cause;
    return {.cause = CorrectionSkipped,
            .name = "correction-skipped",
            .causeClass = CauseClass::Bug,
            .fix = "Compare every predicted field of each new snapshot, and replay whenever one is "
                   "beyond its tolerance.",
            .needs = {{SideRole::Client, RecordKind::PredictedState},
                      {SideRole::Client, RecordKind::Reconcile, true}},
            .leadsTo = {RulesDiverge, Unexplained},
            .pause = kLongPause,
            .scan = findSkippedCorrections,
            .prove = asUnmovedByCorrection,
            .explain = asEmptyCorrection};
}

} // namespace syncscope::recorder::diagnosis
