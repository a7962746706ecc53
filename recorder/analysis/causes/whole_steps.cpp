// ack-mismatch, where no record admits it: the values show an error of whole steps of motion.

#include "analysis/causes/course.hpp"

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

Position less(Position a, Position b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

std::optional<Position> positionIn(const Course& course, const PredictedState* prediction) {
    const RowReader& rows = course.inquiry.match.rows();
    const auto row =
        prediction != nullptr ? rows.find(*prediction, course.correction.entity) : std::nullopt;
    return row ? rows.position(*row) : std::nullopt;
}

std::optional<Position> positionIn(const Course& course, std::span<const Value> values) {
    return values.empty() ? std::nullopt
                          : course.inquiry.match.rows().position(course.correction.kind, values);
}

/// How far an intent took the entity when the client first predicted it.
std::optional<Position> firstMoveOf(const Course& course, IntentSeq intent) {
    const auto of = [&](const PredictedState& each, IntentSeq number) {
        return each.epoch == course.correction.epoch && each.intent == number;
    };
    const PredictedState* made = firstOf(course.predictions, [&](const PredictedState& each) {
        return of(each, intent) && !each.replay;
    });
    const auto to = positionIn(course, made);
    const auto from =
        positionIn(course, lastOf(course.predictions, [&](const PredictedState& each) {
                       return made != nullptr && of(each, intent - 1) && each.order < made->order;
                   }));
    return from && to ? std::optional(less(*to, *from)) : std::nullopt;
}

/// Whether a row holds what a correction lists as one side's values.
bool holdsListed(const Course& course, std::span<const Value> row, Value Difference::* side) {
    return !row.empty() &&
           std::ranges::all_of(course.correction.differences, [&](const Difference& each) {
               const Field& field = course.slots[each.slot].field;
               return gapOf(field, each.*side, row[each.slot]) <=
                      (field.isReal() ? field.step / 2 : 0) + floatNoise(field, each.*side);
           });
}

/// The client's prediction for an intent, or the state that its replay started from there.
std::span<const Value> predictedRow(const Course& course, IntentSeq intent) {
    for (const Step& step : course.steps) {
        if (step.intent == intent && !step.predicted.empty()) {
            return step.predicted;
        }
    }
    const PredictedState* prediction = course.predictionFor(intent);
    const auto row = prediction != nullptr
                         ? course.inquiry.match.rows().find(*prediction, course.correction.entity)
                         : std::nullopt;
    return row && row->row->kind == course.correction.kind ? row->values : std::span<const Value>();
}

Occurrence likelyMismatch(const Course& course, Tick first, std::string text, Evidence evidence) {
    return {.cause = Cause::AckMismatch,
            .certainty = Certainty::Likely,
            .ticks = {first, course.correction.tick},
            .text = std::move(text),
            .evidence = {std::move(evidence)}};
}

/// The prediction for the acked intent was right, and the client's error is that of another.
std::optional<Occurrence> comparedOtherPrediction(const Course& course) {
    const Inquiry& inquiry = course.inquiry;
    const Reconcile& correction = course.correction;
    const Step& last = course.steps.back();
    // After a stand-in, the client's unrecorded start may itself be a step ahead.
    const bool unsure = course.knowsReplays()
                            ? std::ranges::none_of(last.applied,
                                                   [](const IntentApplied* each) {
                                                       return each->source == IntentSource::Own;
                                                   })
                            : std::ranges::any_of(course.applied, isStandIn);
    if (last.predicted.empty() || course.beyondTolerance(course.steps.size() - 1) ||
        (!correction.differences.empty() &&
         holdsListed(course, last.predicted, &Difference::predicted))) {
        return std::nullopt;
    }
    const double slack = inquiry.positionSlack(correction.kind);
    const auto explains = [&](std::span<const Value> row) {
        if (!correction.differences.empty()) {
            return holdsListed(course, row, &Difference::predicted);
        }
        const auto there = positionIn(course, row);
        return there && correction.magnitude > 2 * slack &&
               std::abs(distance(*there, *positionIn(course, last.server->values)) -
                        correction.magnitude) <= slack / 2;
    };
    const IntentSeq acked = *correction.ackedIntent;
    const PredictedState* present = lastOf(course.predictions, [&](const PredictedState& each) {
        return each.order < correction.order && each.intent && !each.replay;
    });
    for (const IntentSeq other : {acked - 1, acked + 1, acked - 2, acked + 2,
                                  present != nullptr ? *present->intent : acked}) {
        if (std::abs(other - acked) > (unsure ? 2 : 0) && explains(predictedRow(course, other))) {
            return likelyMismatch(
                course, correction.tick,
                fmt::format("Its prediction for the acked intent {} was right, but the error is "
                            "that of its prediction for {}: it compares at the wrong intent.",
                            acked.value, other.value),
                inquiry.cite(inquiry.server, *inquiry.worlds.at(last.tick).state,
                             fmt::format("tick {} has what was predicted for intent {}",
                                         last.tick.value, acked.value)));
        }
    }
    return std::nullopt;
}

/// What the client took for the state after the acked intent is the server's state of another tick.
std::optional<Occurrence> comparedOtherState(const Course& course) {
    const Inquiry& inquiry = course.inquiry;
    const Reconcile& correction = course.correction;
    const Step& last = course.steps.back();
    const auto truth = positionIn(course, last.server->values);
    const double slack = inquiry.positionSlack(correction.kind);
    if (!truth || correction.differences.empty() ||
        holdsListed(course, last.server->values, &Difference::server)) {
        return std::nullopt;
    }
    const auto views = inquiry.read<ReceivedState>(inquiry.own, TickRange{last.tick, last.tick});
    const auto view =
        views.empty() ? std::nullopt : inquiry.match.rows().find(views[0], correction.entity);
    const auto held =
        view && view->row->age == 0 ? inquiry.match.rows().position(*view) : std::nullopt;
    for (const Tick tick : {last.tick - 1, last.tick + 1, last.tick - 2, last.tick + 2}) {
        const EntityView* then = inquiry.worlds.find(correction.entity, tick);
        if (held && distance(*held, *truth) > 2 * slack && then != nullptr &&
            then->row->kind == correction.kind &&
            distance(*held, *positionIn(course, then->values)) <= slack / 2 &&
            holdsListed(course, then->values, &Difference::server)) {
            return likelyMismatch(
                course, correction.tick,
                fmt::format("The ack of intent {} came with the state of tick {}, but that "
                            "intent's is the one of tick {}.",
                            correction.ackedIntent->value, tick.value, last.tick.value),
                inquiry.cite(inquiry.own, views[0],
                             fmt::format("the view of tick {} has the player as at tick {}",
                                         last.tick.value, tick.value)));
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Occurrence> asWrongComparison(const Course& course) {
    const Step& last = course.steps.back();
    if (!course.correction.ackedIntent || last.intent != course.correction.ackedIntent ||
        last.server == nullptr) {
        return std::nullopt;
    }
    auto told = comparedOtherPrediction(course);
    return told ? told : comparedOtherState(course);
}

std::optional<Occurrence> asMissingReplay(const Course& course) {
    if (!course.startsAtBasis()) {
        return std::nullopt;
    }
    const Reconcile& basis = *course.basis;
    const auto made = [&](bool later) {
        return [&basis, later](const PredictedState& each) {
            return each.epoch == basis.epoch && each.intent && (each.order > basis.order) == later;
        };
    };
    const PredictedState* before = lastOf(course.predictions, made(false));
    const PredictedState* after = firstOf(course.predictions, made(true));
    const auto start = positionIn(course, course.steps.front().predicted);
    const auto acked =
        positionIn(course, course.predictionFor(basis.ackedIntent.value_or(IntentSeq())));
    const auto from = positionIn(course, before);
    const auto to = positionIn(course, after);
    if (!basis.ackedIntent || basis.replayed > 0 || !start || !acked || !from || !to ||
        before->replay || after->replay) {
        return std::nullopt;
    }
    const double stride =
        1.1 * course.inquiry.worlds.longestStep(basis.entity, {basis.tick, course.correction.tick});
    // Where its pending intents would have taken it.
    const Position replayed = less(*start, less(*acked, *from));
    if (distance(*to, *start) > stride || distance(*to, replayed) <= stride) {
        return std::nullopt;
    }
    return likelyMismatch(
        course, basis.tick,
        "At the snapshot before it, the client went back to the server's state and did not replay "
        "its pending intents.",
        course.inquiry.cite(course.inquiry.own, *after,
                            fmt::format("intent {} starts from the state of tick {}",
                                        after->intent->value, basis.tick.value)));
}

std::optional<Occurrence> asReplaySlip(const Course& course, std::size_t onset) {
    const Step& step = course.steps[onset];
    const Step& before = course.steps[onset - 1];
    const auto serverFrom = positionIn(course, before.server->values);
    if (course.basis == nullptr || step.prediction == nullptr || !step.prediction->replay ||
        !serverFrom || !step.intent || !before.intent || step.intent <= before.intent ||
        *step.intent - *before.intent > 64) {
        return std::nullopt;
    }
    const Position serverMove = less(*positionIn(course, step.server->values), *serverFrom);
    const Position predictedMove =
        less(*positionIn(course, step.predicted), *positionIn(course, before.predicted));
    const double stride =
        distance(serverMove, {}) / static_cast<double>(*step.intent - *before.intent);
    const double strides = distance(predictedMove, serverMove) / stride;
    if (stride <= 2 * course.inquiry.positionSlack(course.correction.kind) || strides < 0.7 ||
        std::abs(strides - std::round(strides)) > 0.3) {
        return std::nullopt;
    }
    // The rules agree if the client's first run of these intents moved it as the server did.
    Position unmatched = serverMove;
    for (IntentSeq intent = *before.intent + 1; intent <= *step.intent; ++intent) {
        const auto move = firstMoveOf(course, intent);
        if (!move) {
            return std::nullopt;
        }
        unmatched = less(unmatched, *move);
    }
    if (distance(unmatched, {}) > 0.3 * stride) {
        return std::nullopt;
    }
    const bool isShort = distance(predictedMove, {}) < distance(serverMove, {});
    const std::string fault =
        fmt::format("the replay is {:.0f} whole step{} of motion {} at intent {}", strides,
                    strides < 1.5 ? "" : "s", isShort ? "short" : "ahead", step.intent->value);
    const Reconcile* replay = lastOf(course.reconciles, [&](const Reconcile& each) {
        return each.time <= step.prediction->time && each.order < course.correction.order;
    });
    return likelyMismatch(
        course, (replay != nullptr ? replay : course.basis)->tick,
        fmt::format("The client first predicted that move as the server made it, but {}: it {}.",
                    fault, isShort ? "leaves an intent out" : "runs an intent twice"),
        course.inquiry.cite(course.inquiry.own, *step.prediction, fault));
}

} // namespace syncscope::recorder::causes
