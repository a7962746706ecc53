#include "diagnosis/facts/error_trace.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {

ErrorTrace::ErrorTrace(const PredictionLog& of, const Comparison& wrong)
    : facts(of.facts), log(of), correction(wrong), basis(wrong.basis),
      slots(of.facts.slotsOf(wrong.kind)) {
    Tick first = correction.tick - facts.ticksIn(log.reach);
    // An error that was left standing was explained when it arose, so only its growth is traced.
    const Comparison* start = correction.recorded || correction.previous == nullptr ||
                                      correction.previous->beyondTolerance.empty()
                                  ? basis
                                  : correction.previous;
    if (start != nullptr && start->tick < correction.tick) {
        first = std::max(first, start->tick);
    }
    influences = facts.influencesOn(
        correction.entity,
        TickRange{first - facts.ticksIn(1s + 2 * facts.roundTrip()), correction.tick});
    layOutSteps(first);
    addPredictions();
    mergeUnknownSteps();
    addPredictedEffects();
    findOnset();
}

void ErrorTrace::layOutSteps(Tick first) {
    steps.reserve(correction.tick - first + 1);
    for (Tick tick = first; tick <= correction.tick; ++tick) {
        const EntityView* server = log.truth(correction.entity, tick);
        server = server != nullptr && server->row->kind == correction.kind ? server : nullptr;
        steps.push_back({.tick = tick,
                         .intent = log.includedAt(correction.epoch, tick),
                         .server = server,
                         .jump = server != nullptr && (server->row->flags & kJumpFlags) != 0
                                     ? std::optional(tick)
                                     : std::nullopt});
    }
    for (const IntentApplied& each : log.applied) {
        if (each.epoch == correction.epoch &&
            TickRange{first, correction.tick}.contains(each.tick)) {
            steps[each.tick - first].applied.push_back(&each);
        }
    }
    for (const Influence& each : influences) {
        if (each.tick >= first) {
            steps[each.tick - first].influences.push_back(&each);
        }
    }
    for (const Comparison* each = &correction;
         each != nullptr && TickRange{first, correction.tick}.contains(each->tick);
         each = each->previous) {
        std::optional<IntentSeq>& intent = steps[each->tick - first].intent;
        intent = intent ? intent : each->ackedIntent;
    }
}

void ErrorTrace::addPredictions() {
    // A replay starts from the row that the client received, whatever it had predicted there.
    const EntityView* start =
        basis != nullptr ? log.received(correction.entity, basis->tick) : nullptr;
    start = start != nullptr || basis == nullptr ? start : basis->actual;
    // Older predictions still count if the client says that it compared one of them.
    const std::span<const Value> onRecord = rowIn(predictionFor(steps.back().intent));
    const bool current =
        knowsReplays() ||
        (correction.recorded && !onRecord.empty() && !correction.differences.empty() &&
         std::ranges::all_of(correction.differences, [&](const Difference& each) {
             return each.predicted == onRecord[each.slot];
         }));
    for (Step& step : steps) {
        if (basis != nullptr &&
            (step.tick == basis->tick || (step.intent && step.intent == basis->ackedIntent))) {
            if (start != nullptr && start->row->kind == correction.kind) {
                step.predicted = start->values;
                step.predictedFlags = start->row->flags;
            }
            continue;
        }
        const PredictedState* prediction = predictionFor(step.intent);
        if (prediction == nullptr && !correction.recorded && step.intent) {
            prediction = log.firstRun(correction.epoch, *step.intent, correction.entity);
        }
        if (!rowIn(prediction).empty() && (current || prediction->order >= basis->cut)) {
            step.prediction = prediction;
            step.predicted = rowIn(prediction);
            step.predictedFlags =
                facts.match.rows().find(*prediction, correction.entity)->row->flags;
        }
    }

    // Where the predictions are not on record, the client's own verdicts stand in for them.
    const Comparison* before = correction.previous;
    if (before != nullptr && before->recorded && before->decision == Decision::Matched &&
        before->tick >= steps.front().tick && before->tick < correction.tick) {
        Step& matched = steps[before->tick - steps.front().tick];
        if (matched.predicted.empty() && matched.server != nullptr) {
            matched.predicted = matched.server->values;
        }
    }
    Step& last = steps.back();
    if (last.predicted.empty() && last.server != nullptr && !correction.differences.empty()) {
        compared_.assign(last.server->values.begin(), last.server->values.end());
        for (const Difference& each : correction.differences) {
            compared_[each.slot] = each.predicted;
        }
        last.predicted = compared_;
    }
    for (Step& step : steps) {
        if (step.server != nullptr && facts.states.hasParents()) {
            step.predicted = log.inFrameOf(step.predicted, *step.server, step.tick);
        }
    }
}

const PredictedState* ErrorTrace::predictionFor(std::optional<IntentSeq> input) const {
    return input ? log.newest(correction.epoch, *input, correction.entity, correction.cut)
                 : nullptr;
}

/// Whether the last step has both rows, and they are what the client compared.
bool ErrorTrace::endsAsCompared() const {
    const Step& last = steps.back();
    if (last.server == nullptr || last.predicted.empty() || !differs(steps.size() - 1)) {
        return false;
    }
    const auto agrees = [&](const Difference& each) {
        const Field& field = slots[each.slot].field;
        const double rounding =
            std::max(field.step, facts.model.precision.stepOf(fieldOf(each.slot), Viewer::Owner)) +
            floatNoise(field, each.server);
        return !log.counts(fieldOf(each.slot)) ||
               (gapOf(field, each.predicted, last.predicted[each.slot]) <= rounding &&
                gapOf(field, each.server, last.server->values[each.slot]) <= rounding);
    };
    return std::ranges::all_of(correction.differences, agrees) &&
           (!compared_.empty() ||
            std::abs(positionError(steps.size() - 1) - correction.magnitude) <=
                facts.positionSlack(correction.kind) + 0.01 * correction.magnitude);
}

void ErrorTrace::mergeUnknownSteps() {
    const auto whole = [](const Step& step) {
        return step.server != nullptr && !step.predicted.empty();
    };
    onset.traced = endsAsCompared() && std::ranges::count_if(steps, whole) >= 2;
    if (!onset.traced) {
        return;
    }
    std::vector<Step> merged;
    for (auto step = std::ranges::find_if(steps, whole); step != steps.end(); ++step) {
        if (whole(*step)) {
            merged.push_back(std::move(*step));
            continue;
        }
        Step& next = *(step + 1);
        next.ticks += step->ticks;
        next.applied.insert(next.applied.begin(), step->applied.begin(), step->applied.end());
        next.influences.insert(next.influences.begin(), step->influences.begin(),
                               step->influences.end());
        next.jump = step->jump ? step->jump : next.jump;
    }
    steps = std::move(merged);
}

void ErrorTrace::findOnset() {
    const std::size_t last = steps.size() - 1;
    if (!onset.traced) {
        const Comparison* before = correction.previous;
        const Tick since = before != nullptr ? before->tick : steps.front().tick;
        onset.first = static_cast<std::size_t>(
            std::clamp<std::int64_t>(since - steps.front().tick + 1, 1, std::ssize(steps) - 1));
        // What the snapshot before left standing may have grown since.
        const bool left = before != nullptr && !before->rebases && before->magnitude > 0;
        onset.start = left ? 1 : onset.first;
        onset.breach = last;
        return;
    }
    for (onset.start = last; onset.start > 1 && differs(onset.start - 1);) {
        --onset.start;
    }
    for (onset.breach = last; onset.breach > onset.start && beyondTolerance(onset.breach - 1);) {
        --onset.breach;
    }
    // With an error at the very start, the first step that adds to it is the one to explain.
    while (onset.breach < last && beyondTolerance(onset.breach - 1) && !leaps(onset.breach)) {
        ++onset.breach;
    }
    for (onset.first = onset.breach; onset.first > onset.start && leaps(onset.first - 1);) {
        --onset.first;
    }
    onset.first = leaps(onset.first) ? onset.first : onset.start;
}

double ErrorTrace::error(std::size_t step, std::size_t slot) const {
    const Field& field = slots[slot].field;
    const Value predicted = steps[step].predicted[slot];
    const Value server = steps[step].server->values[slot];
    if (predicted == server || !log.counts(fieldOf(slot)) ||
        gapOf(field, predicted, server) <= floatNoise(field, server)) {
        return 0;
    }
    const double difference = differenceOf(field, predicted, server);
    return std::isfinite(difference) ? difference : 1e30;
}

bool ErrorTrace::differs(std::size_t step) const {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (error(step, slot) != 0) {
            return true;
        }
    }
    return false;
}

bool ErrorTrace::beyondTolerance(std::size_t step) const {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (std::abs(error(step, slot)) > slots[slot].field.tolerance) {
            return true;
        }
    }
    return false;
}

bool ErrorTrace::changes(std::size_t step, std::size_t slot) const {
    return std::abs(growth(step, slot)) >
           2 * floatNoise(slots[slot].field, steps[step].server->values[slot]);
}

bool ErrorTrace::leaps(std::size_t step, std::size_t slot) const {
    const double roundings = steps[step].moves();
    return changes(step, slot) &&
           std::abs(growth(step, slot)) >
               (roundings + 0.5) * facts.model.precision.stepOf(fieldOf(slot), Viewer::Owner);
}

bool ErrorTrace::leaps(std::size_t step) const {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (leaps(step, slot)) {
            return true;
        }
    }
    return false;
}

std::size_t ErrorTrace::leadingSlot(std::size_t step) const {
    const auto rankOf = [&](std::size_t slot) {
        const Field& field = slots[slot].field;
        return std::tuple(leaps(step, slot), changes(step, slot), !isPosition(field),
                          field.isReal(),
                          std::abs(growth(step, slot)) / (field.step > 0 ? field.step : 1));
    };
    std::size_t leading = 0;
    for (std::size_t slot = 1; slot < slots.size(); ++slot) {
        leading = rankOf(slot) > rankOf(leading) ? slot : leading;
    }
    return leading;
}

std::optional<Position> ErrorTrace::positionIn(std::span<const Value> row) const {
    return row.empty() ? std::nullopt : facts.match.rows().position(correction.kind, row);
}

double ErrorTrace::apart(std::span<const Value> a, std::span<const Value> b) const {
    return a.empty() || b.empty() ? 0 : distanceBetween(facts, correction.kind, a, b);
}

double ErrorTrace::serverMove(std::size_t step) const {
    const EntityView* from = steps[step - 1].server;
    const EntityView* to = steps[step].server;
    return from != nullptr && to != nullptr ? apart(from->values, to->values) : 0;
}

double ErrorTrace::predictedMove(std::size_t step) const {
    return apart(steps[step - 1].predicted, steps[step].predicted);
}

double ErrorTrace::positionError(std::size_t step) const {
    return steps[step].server != nullptr ? apart(steps[step].predicted, steps[step].server->values)
                                         : 0;
}

double ErrorTrace::positionGrowth(std::size_t step) const {
    double squared = 0;
    for (std::size_t slot = 0; onset.traced && slot < slots.size(); ++slot) {
        squared += isPosition(slots[slot].field) ? std::pow(growth(step, slot), 2) : 0;
    }
    return std::sqrt(squared);
}

double ErrorTrace::longestInputMove() const {
    const auto end =
        std::ranges::lower_bound(log.predictions, correction.cut, {}, &PredictedState::order);
    const MatchTime since = facts.match.timeOfTick(steps.front().tick) - kShortReach;
    double longest = 0;
    for (auto each = end; each - log.predictions.begin() >= 2; --each) {
        const PredictedState& from = *(each - 2);
        const PredictedState& to = *(each - 1);
        if (facts.onClient(to.time) < since) {
            break;
        }
        const auto row = facts.match.rows().find(to, correction.entity);
        if (row && shifted(from.intent, 1) == to.intent && (row->row->flags & kJumpFlags) == 0) {
            const bool sameParent =
                rowIn(&from).empty() ||
                parentOf(facts.match, *row) == parentOf(facts.match, correction.kind, rowIn(&from));
            longest = std::max(longest, sameParent ? apart(rowIn(&from), rowIn(&to)) : 0);
        }
    }
    return longest;
}

} // namespace syncscope::recorder::diagnosis
