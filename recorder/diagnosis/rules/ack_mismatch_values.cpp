#include "diagnosis/rules/ack_mismatch_values.hpp"

#include "diagnosis/facts/error_shape.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

std::optional<Position> positionIn(const ErrorTrace& trace, const PredictedState* prediction) {
    return trace.positionIn(trace.rowIn(prediction));
}

/// How far an input took the entity when the client first predicted it.
std::optional<Position> firstMoveOf(const ErrorTrace& trace, IntentSeq input) {
    const Comparison& correction = trace.correction;
    const PredictedState* made = trace.log.firstRun(correction.epoch, input, correction.entity);
    const auto before = made != nullptr ? trace.shifted(input, -1) : std::nullopt;
    const auto from = positionIn(
        trace, before ? trace.log.newest(correction.epoch, *before, correction.entity, made->order)
                      : nullptr);
    const auto to = positionIn(trace, made);
    return from && to ? std::optional(*to - *from) : std::nullopt;
}

/// Whether the replay's next input, too, moves the entity much less or more than it did at first.
/// Then its steps are of another length, and none is missing.
bool keepsOtherPace(const ErrorTrace& trace, const Step& step) {
    const auto input = trace.shifted(step.intent, 1);
    const PredictedState* next = trace.predictionFor(input);
    const auto to = positionIn(trace, next);
    const auto first = to && next->replay ? firstMoveOf(trace, *input) : std::nullopt;
    return first && distance(*to - trace.placeIn(step.predicted), *first) > lengthOf(*first) / 2;
}

/// Whether a row holds what a correction lists as one side's values.
bool holdsListed(const ErrorTrace& trace, std::span<const Value> row, Value Difference::* side) {
    return !row.empty() &&
           std::ranges::all_of(trace.correction.differences, [&](const Difference& each) {
               const Field& field = trace.slots[each.slot].field;
               return gapOf(field, each.*side, row[each.slot]) <=
                      (field.isReal() ? ownerStepOf(field) / 2 : 0) + floatNoise(field, each.*side);
           });
}

/// The client's prediction for an input, or the state that its replay started from there.
std::span<const Value> predictedRow(const ErrorTrace& trace, IntentSeq intent) {
    for (const Step& step : trace.steps) {
        if (step.intent == intent && step.prediction == nullptr && !step.predicted.empty() &&
            trace.basis != nullptr && trace.basis->ackedIntent == intent) {
            return step.predicted;
        }
    }
    return trace.rowIn(trace.predictionFor(intent));
}

/// Whether a way runs with another or against it, give or take a turn.
bool isAlong(Position way, Position other) {
    return std::abs(shareAlong({}, other, way)) * lengthOf(other) > 0.9 * lengthOf(way);
}

Occurrence likelyMismatch(const ErrorTrace& trace, std::string_view variant, Tick first,
                          Sentence text, Citation evidence) {
    return {.cause = Cause::AckMismatch,
            .certainty = Certainty::Likely,
            .ticks = {first, trace.correction.tick},
            .text = std::move(text),
            .evidence = {std::move(evidence)},
            .variant = variant};
}

/// The prediction for the acked input was right, and the client's error is that of another.
std::optional<Occurrence> comparedOtherPrediction(const ErrorTrace& trace) {
    const Comparison& correction = trace.correction;
    const Step& last = trace.steps.back();
    // After a stand-in, the client's unrecorded start may itself be a step ahead.
    const bool unsure = trace.knowsReplays()
                            ? std::ranges::none_of(last.applied,
                                                   [](const IntentApplied* each) {
                                                       return each->source == IntentSource::Own;
                                                   })
                            : std::ranges::any_of(trace.log.applied, isStandIn);
    const IntentSeq acked = *correction.ackedIntent;
    const std::span<const Value> held = predictedRow(trace, acked);
    bool right = !held.empty();
    for (std::size_t slot = 0; right && slot < held.size(); ++slot) {
        const Field& field = trace.slots[slot].field;
        const Value actual = last.server->values[slot];
        right = !trace.log.counts(trace.fieldOf(slot)) ||
                gapOf(field, held[slot], actual) <= field.tolerance + floatNoise(field, actual);
    }
    if (!right ||
        (!correction.differences.empty() && holdsListed(trace, held, &Difference::predicted))) {
        return std::nullopt;
    }
    const double slack = trace.slack();
    const auto explains = [&](std::span<const Value> row) {
        if (!correction.differences.empty()) {
            return holdsListed(trace, row, &Difference::predicted);
        }
        const auto there = trace.positionIn(row);
        return there && correction.magnitude > 2 * slack &&
               std::abs(distance(*there, trace.placeIn(last.server->values)) -
                        correction.magnitude) <= slack / 2;
    };
    const PredictedState* present = trace.log.presentAt(correction.entity, correction.cut);
    const std::int64_t pending =
        present != nullptr
            ? trace.log.inputsBetween(correction.epoch, acked, *present->intent).value_or(0)
            : 0;
    for (const std::int64_t shift : std::array<std::int64_t, 5>{-1, 1, -2, 2, pending}) {
        const auto other = trace.shifted(acked, shift);
        if (other && std::abs(shift) > (unsure ? 2 : 0) && explains(predictedRow(trace, *other))) {
            return likelyMismatch(
                trace, "compares-other-input", correction.tick,
                say("Its prediction for the acked input {} was right, but the error is "
                    "that of its prediction for {}: it compares at the wrong input.",
                    acked.value, other->value),
                trace.log.citeTruth(last.tick, say("tick {} has what was predicted for input {}",
                                                   last.tick.value, acked.value)));
        }
    }
    if (unsure || !trace.facts.self.replays || correction.differences.empty() ||
        !holdsListed(trace, last.server->values, &Difference::server)) {
        return std::nullopt;
    }
    const Difference& listed = correction.differences.front();
    const FieldRef field = trace.fieldOf(listed.slot);
    return likelyMismatch(
        trace, "compares-other-state", correction.tick,
        say("Its prediction for the acked input {} was right, with {} = {}. But it compared {}, "
            "which "
            "is no input's prediction: perhaps the drawn or the smoothed state.",
            acked.value, field, FieldValue{field, held[listed.slot], listed.predicted},
            FieldValue{field, listed.predicted, held[listed.slot]}),
        trace.log.citeTruth(last.tick, say("tick {} has what was predicted for input {}",
                                           last.tick.value, acked.value)));
}

/// What the client took for the state after the acked input is the server's state of another tick.
std::optional<Occurrence> comparedOtherState(const ErrorTrace& trace) {
    const Facts& facts = trace.facts;
    const Comparison& correction = trace.correction;
    const Step& last = trace.steps.back();
    const auto truth = trace.positionIn(last.server->values);
    const double slack = trace.slack();
    if (!truth || correction.differences.empty() ||
        holdsListed(trace, last.server->values, &Difference::server)) {
        return std::nullopt;
    }
    const auto views = facts.read<ReceivedState>(facts.own, TickRange{last.tick, last.tick});
    const auto view =
        views.empty() ? std::nullopt : facts.match.rows().find(views[0], correction.entity);
    const auto held =
        view && view->row->age == 0 ? facts.match.rows().position(*view) : std::nullopt;
    for (const Tick tick : {last.tick - 1, last.tick + 1, last.tick - 2, last.tick + 2}) {
        const EntityView* then = facts.states.find(correction.entity, tick);
        if (held && distance(*held, *truth) > 2 * slack && then != nullptr &&
            then->row->kind == correction.kind &&
            distance(*held, trace.placeIn(then->values)) <= slack / 2 &&
            holdsListed(trace, then->values, &Difference::server)) {
            return likelyMismatch(
                trace, "state-of-other-tick", correction.tick,
                say("The ack of input {} came with the state of tick {}, but that "
                    "input's is the one of tick {}.",
                    correction.ackedIntent->value, tick.value, last.tick.value),
                facts.cite(facts.own, views[0],
                           say("the view of tick {} has the player as at tick {}", last.tick.value,
                               tick.value)));
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Occurrence> asWrongComparison(const ErrorTrace& trace) {
    const Step& last = trace.steps.back();
    if (!trace.correction.recorded || !trace.correction.ackedIntent ||
        last.intent != trace.correction.ackedIntent || last.server == nullptr) {
        return std::nullopt;
    }
    auto told = comparedOtherPrediction(trace);
    return told ? told : comparedOtherState(trace);
}

std::optional<Occurrence> asMissingReplay(const ErrorTrace& trace) {
    if (!trace.startsAtBasis() ||
        (!trace.correction.recorded && whoSwerved(trace) == Swerved::Server)) {
        return std::nullopt;
    }
    const Comparison& basis = *trace.basis;
    const auto made = [&](bool later) {
        return [&basis, later](const PredictedState& each) {
            return each.epoch == basis.epoch && (each.order >= basis.cut) == later;
        };
    };
    const PredictedState* before = lastOf(trace.log.predictions, made(false));
    const PredictedState* after = firstOf(trace.log.predictions, made(true));
    const auto start = trace.positionIn(trace.steps.front().predicted);
    const auto acked = positionIn(trace, trace.predictionFor(basis.ackedIntent));
    const auto from = positionIn(trace, before);
    const auto to = positionIn(trace, after);
    if (!basis.ackedIntent || basis.replayed > 0 || !start || !acked || !from || !to ||
        before->replay || after->replay) {
        return std::nullopt;
    }
    const double stride =
        1.1 * trace.facts.states.longestStep(basis.entity, {basis.tick, trace.correction.tick});
    // Where its pending inputs would have taken it.
    const Position replayed = *start - (*acked - *from);
    if (distance(*to, *start) > stride || distance(*to, replayed) <= stride) {
        return std::nullopt;
    }
    return likelyMismatch(
        trace, "replay-missing", basis.tick,
        "At the snapshot before it, the client went back to the server's state and did not replay "
        "its pending inputs.",
        trace.facts.cite(trace.facts.own, *after,
                         say("input {} starts from the state of tick {}", after->intent->value,
                             basis.tick.value)));
}

std::optional<Occurrence> asShortReplay(const ErrorTrace& trace) {
    const std::size_t onset = trace.onset.first;
    const Step& step = trace.steps[onset];
    const Step& before = trace.steps[onset - 1];
    if (!trace.onset.traced || trace.basis == nullptr || !step.intent || !before.intent ||
        !trace.positionIn(step.predicted) || !ranOwnInputs(trace)) {
        return std::nullopt;
    }
    const std::int64_t inputs =
        trace.log.inputsBetween(trace.correction.epoch, *before.intent, *step.intent).value_or(0);
    const Position serverMove =
        trace.placeIn(step.server->values) - trace.placeIn(before.server->values);
    const Position slip =
        serverMove - (trace.placeIn(step.predicted) - trace.placeIn(before.predicted));
    const double strides = shareAlong({}, serverMove, slip) * static_cast<double>(inputs);
    if (!(lengthOf(slip) > 4 * trace.slack()) ||
        trace.positionError(onset - 1) > 2 * lengthOf(slip) || std::abs(strides - 1) > 0.2 ||
        !isAlong(slip, serverMove)) {
        return std::nullopt;
    }
    // It is the first input after a replay that stands still, and the ones around it do not.
    for (std::int64_t count = 1; count <= std::min(inputs, kFewInputs); ++count) {
        const IntentSeq input = *trace.shifted(before.intent, count);
        const PredictedState* made =
            trace.log.firstRun(trace.correction.epoch, input, trace.correction.entity);
        const PredictedState* replayed =
            made != nullptr ? trace.log.presentAt(trace.correction.entity, made->order) : nullptr;
        if (replayed != nullptr && made == trace.predictionFor(input) &&
            (replayed->replay ? trace.shifted(replayed->intent, 2) == input
                              : trace.basis->cut > replayed->order &&
                                    trace.basis->cut < made->order && !neighbourOf(trace))) {
            return likelyMismatch(trace, "replay-short", trace.basis->tick,
                                  say("Input {} is the first after a replay, and starts one whole "
                                      "step of motion short: "
                                      "the replay leaves an input out.",
                                      input.value),
                                  trace.facts.cite(trace.facts.own, *made,
                                                   say("input {} is one step short", input.value)));
        }
    }
    return std::nullopt;
}

std::optional<Occurrence> asReplaySlip(const ErrorTrace& trace) {
    constexpr std::int64_t kMostInputs = 64;
    if (!trace.onset.traced || trace.basis == nullptr || replaysFromPresent(trace)) {
        return std::nullopt;
    }
    const Step& step = trace.steps[trace.onset.first];
    const Step& before = trace.steps[trace.onset.first - 1];
    const auto serverFrom = trace.positionIn(before.server->values);
    const std::int64_t inputs =
        step.intent && before.intent
            ? trace.log.inputsBetween(trace.correction.epoch, *before.intent, *step.intent)
                  .value_or(0)
            : 0;
    // If the server ran another input, a first prediction that matches it does so by chance.
    const bool stoodIn = step.hasStandIn();
    if (step.prediction == nullptr || !step.prediction->replay || !serverFrom || stoodIn ||
        inputs <= 0 || inputs > kMostInputs) {
        return std::nullopt;
    }
    const Position serverMove = trace.placeIn(step.server->values) - *serverFrom;
    const Position predictedMove = trace.placeIn(step.predicted) - trace.placeIn(before.predicted);
    const double stride = lengthOf(serverMove) / static_cast<double>(inputs);
    const double strides = distance(predictedMove, serverMove) / stride;
    if (stride <= 2 * trace.slack() || strides < 0.7 ||
        std::abs(strides - std::round(strides)) > 0.3) {
        return std::nullopt;
    }
    const Position slip = serverMove - predictedMove;
    if (!isAlong(slip, serverMove)) {
        return std::nullopt;
    }
    // The rules agree if the client's first run of these inputs moved it as the server did.
    Position unmatched = serverMove;
    for (std::int64_t count = 1; count <= inputs; ++count) {
        const auto move = firstMoveOf(trace, *trace.shifted(before.intent, count));
        if (!move) {
            return std::nullopt;
        }
        unmatched = unmatched - *move;
    }
    // A replay that runs into a body stops short too, but not by exactly one of its inputs.
    const auto skipped = firstMoveOf(trace, *trace.shifted(before.intent, 1));
    const bool exact = std::min(lengthOf(slip - *skipped),
                                lengthOf(slip - (Position() - *skipped))) < 0.05 * stride;
    if (lengthOf(unmatched) > 0.3 * stride ||
        (!exact && (keepsOtherPace(trace, step) || neighbourOf(trace)))) {
        return std::nullopt;
    }
    const bool isShort = distance(predictedMove, {}) < distance(serverMove, {});
    const Sentence fault =
        say("the replay is {:.0f} whole step{} of motion {} at input {}", strides,
            strides < 1.5 ? "" : "s", isShort ? "short" : "ahead", step.intent->value);
    const Comparison* replay = trace.basis;
    while (replay->basis != nullptr && replay->cut > step.prediction->order) {
        replay = replay->basis;
    }
    return likelyMismatch(
        trace, isShort ? "replay-short" : "replay-long", replay->tick,
        say("The client first predicted that move as the server made it, but {}: it {}.", fault,
            isShort ? "leaves an input out" : "runs an input twice"),
        trace.facts.cite(trace.facts.own, *step.prediction, fault));
}

} // namespace syncscope::recorder::diagnosis
