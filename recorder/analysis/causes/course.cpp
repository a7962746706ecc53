#include "analysis/causes/course.hpp"

#include <cmath>

namespace syncscope::recorder::causes {

Course::Course(const Inquiry& within, const Reconcile& corrected, Micros reach)
    : inquiry(within), correction(corrected),
      slots(within.match.rows().slotsOfKind(corrected.kind)) {
    const Tick last = correction.tick;
    const MatchTime time = inquiry.onClient(correction.time);
    const MatchTime since =
        std::clamp(inquiry.match.timeOfTick(last), time - kHorizon, time) - reach;
    const auto precedes = [&](const Reconcile& each) {
        return each.order < correction.order && each.epoch == correction.epoch &&
               each.entity == correction.entity;
    };
    reconciles = inquiry.read<Reconcile>(inquiry.own, TimeRange{since - 1s, time});
    previous = lastOf(reconciles, precedes);
    basis =
        lastOf(reconciles, [&](const Reconcile& each) { return precedes(each) && rebases(each); });

    Tick first = last - inquiry.ticksIn(reach);
    if (basis != nullptr && basis->tick < last) {
        first = std::max(first, basis->tick);
    }
    const TickRange ticks{first - inquiry.ticksIn(1s + 2 * std::min(inquiry.roundTrip(), kHorizon)),
                          last};
    applied = inquiry.read<IntentApplied>(inquiry.server, ticks);
    influences = inquiry.read<Influence>(inquiry.server, ticks);
    predictions = inquiry.read<PredictedState>(inquiry.own, TimeRange{since - 1s, time});
    layOutSteps(first);
    addPredictions();
}

void Course::layOutSteps(Tick first) {
    for (Tick tick = first; tick <= correction.tick; ++tick) {
        const EntityView* server = inquiry.worlds.find(correction.entity, tick);
        steps.push_back({.tick = tick,
                         .server = server != nullptr && server->row->kind == correction.kind
                                       ? server
                                       : nullptr});
    }
    for (const IntentApplied& each : applied) {
        if (each.epoch != correction.epoch) {
            continue;
        }
        Step& step = steps[std::max<std::int64_t>(each.tick - first, 0)];
        if (each.tick >= first) {
            step.applied.push_back(&each);
        }
        if (usesNumber(each)) {
            step.intent = each.sequence;
        }
    }
    for (const Influence& each : influences) {
        if (each.entity == correction.entity && each.tick >= first) {
            steps[each.tick - first].influences.push_back(&each);
        }
    }
    if (!steps.front().intent && startsAtBasis()) {
        steps.front().intent = basis->ackedIntent;
    }
    for (std::size_t index = 1; index < steps.size(); ++index) {
        steps[index].intent = steps[index].intent ? steps[index].intent : steps[index - 1].intent;
    }
}

void Course::addPredictions() {
    const RowReader& rows = inquiry.match.rows();
    for (const PredictedState& each : predictions) {
        if (each.intent && each.epoch == correction.epoch && each.order < correction.order &&
            rows.find(each, correction.entity)) {
            // A game may report a replay's states just before the decision that led to them.
            const bool ownReplay = each.replay && each.time == correction.time &&
                                   (previous == nullptr || previous->time != correction.time);
            if (!ownReplay) {
                newest_[*each.intent] = &each;
            }
        }
    }

    // A replay starts from the row that the client received, whatever it had predicted there.
    std::optional<EntityView> start;
    if (basis != nullptr) {
        received_ = inquiry.read<ReceivedState>(inquiry.own, TickRange{basis->tick, basis->tick});
        const ReceivedState* state = lastOf(
            received_, [&](const ReceivedState& each) { return each.epoch == basis->epoch; });
        const EntityView* truth = inquiry.worlds.find(correction.entity, basis->tick);
        start = state != nullptr   ? rows.find(*state, correction.entity)
                : truth != nullptr ? std::optional(*truth)
                                   : std::nullopt;
    }
    // Where replays go unrecorded, a later match shows that one has replaced the older predictions.
    if (basis != nullptr && basis != previous && basis->isCorrection() && !knowsReplays()) {
        std::erase_if(newest_, [&](const auto& each) { return each.second->order < basis->order; });
    }
    for (Step& step : steps) {
        const bool atBasis =
            basis != nullptr && (step.tick == basis->tick || step.intent == basis->ackedIntent);
        step.prediction = step.intent && !atBasis ? predictionFor(*step.intent) : nullptr;
        const auto row = step.prediction != nullptr ? rows.find(*step.prediction, correction.entity)
                         : atBasis                  ? start
                                                    : std::nullopt;
        if (row && row->row->kind == correction.kind) {
            step.predicted = row->values;
            step.predictedFlags = row->row->flags;
        }
    }
}

const PredictedState* Course::predictionFor(IntentSeq intent) const {
    const auto found = newest_.find(intent);
    return found == newest_.end() ? nullptr : found->second;
}

bool Course::knowsReplays() const {
    return std::ranges::any_of(predictions, &PredictedState::replay) ||
           std::ranges::none_of(reconciles, [&](const Reconcile& each) {
               return each.order < correction.order && each.isCorrection();
           });
}

bool Course::traceableFrom(std::size_t first) const {
    const auto whole = [](const Step& step) {
        return step.server != nullptr && !step.predicted.empty();
    };
    const Step& last = steps.back();
    if (!std::all_of(steps.begin() + static_cast<std::ptrdiff_t>(first), steps.end(), whole) ||
        !differs(steps.size() - 1)) {
        return false;
    }
    const auto agrees = [&](const Difference& each) {
        const Field& field = slots[each.slot].field;
        const double slack = field.step + floatNoise(field, each.server);
        return !field.predicted ||
               (gapOf(field, each.predicted, last.predicted[each.slot]) <= slack &&
                gapOf(field, each.server, last.server->values[each.slot]) <= slack);
    };
    return std::ranges::all_of(correction.differences, agrees) &&
           std::abs(positionError(steps.size() - 1) - correction.magnitude) <=
               inquiry.positionSlack(correction.kind) + 0.01 * correction.magnitude;
}

double Course::error(std::size_t step, std::size_t slot) const {
    const Field& field = slots[slot].field;
    const Value predicted = steps[step].predicted[slot];
    const Value server = steps[step].server->values[slot];
    if (!field.predicted || gapOf(field, predicted, server) <= floatNoise(field, server)) {
        return 0;
    }
    const double difference = field.difference(predicted, server);
    return std::isfinite(difference) ? difference : 1e30;
}

bool Course::differs(std::size_t step) const {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (error(step, slot) != 0) {
            return true;
        }
    }
    return false;
}

bool Course::beyondTolerance(std::size_t step) const {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (std::abs(error(step, slot)) > slots[slot].field.tolerance) {
            return true;
        }
    }
    return false;
}

bool Course::changes(std::size_t step, std::size_t slot) const {
    return std::abs(error(step, slot) - error(step - 1, slot)) >
           2 * floatNoise(slots[slot].field, steps[step].server->values[slot]);
}

bool Course::leaps(std::size_t step) const {
    const auto roundings =
        static_cast<double>(std::max<std::size_t>(steps[step].applied.size(), 1));
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const double rounding = field.isReal() ? (roundings + 0.5) * field.step : 0;
        if (changes(step, slot) && std::abs(error(step, slot) - error(step - 1, slot)) > rounding) {
            return true;
        }
    }
    return false;
}

double Course::apart(std::span<const Value> a, std::span<const Value> b) const {
    const RowReader& rows = inquiry.match.rows();
    const auto from = a.empty() || b.empty() ? std::nullopt : rows.position(correction.kind, a);
    return from ? distance(*from, *rows.position(correction.kind, b)) : 0;
}

double Course::serverMove(std::size_t step) const {
    const EntityView* from = steps[step - 1].server;
    const EntityView* to = steps[step].server;
    return from != nullptr && to != nullptr ? apart(from->values, to->values) : 0;
}

double Course::predictedMove(std::size_t step) const {
    return apart(steps[step - 1].predicted, steps[step].predicted);
}

double Course::positionError(std::size_t step) const {
    return steps[step].server != nullptr ? apart(steps[step].predicted, steps[step].server->values)
                                         : 0;
}

double Course::longestIntentMove() const {
    double longest = 0;
    std::optional<IntentSeq> before;
    std::span<const Value> from;
    for (const PredictedState& each : predictions) {
        const auto row = inquiry.match.rows().find(each, correction.entity);
        if (!row || !each.intent || each.order > correction.order ||
            row->row->kind != correction.kind) {
            continue;
        }
        if (before == *each.intent - 1 && (row->row->flags & kJumpFlags) == 0) {
            longest = std::max(longest, apart(from, row->values));
        }
        before = each.intent;
        from = row->values;
    }
    return longest;
}

} // namespace syncscope::recorder::causes
