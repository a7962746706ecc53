// Makes a PredictionLog's comparisons, and works out what the client did about each.

#include "diagnosis/facts/prediction_log.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

/// What a client without reconcile records has shown of itself so far.
struct PredictionHabits {
    /// Errors that went away with no replay on record, by tick. A wall can end one, but not
    /// several.
    std::set<Tick> vanished;
    /// Ticks in which it was right about a moving entity. Until then its ticks may be mere guesses.
    std::set<Tick> right;
};

using Predictions = std::span<const PredictedState>;

/// The order at which the replay that ends just before a reconcile began, if one does.
std::optional<std::uint64_t> replayBefore(Predictions predictions, std::uint64_t since,
                                          std::uint64_t order) {
    const auto end = std::ranges::lower_bound(predictions, order, {}, &PredictedState::order);
    auto first = end;
    while (first != predictions.begin() && (first - 1)->replay && (first - 1)->order > since &&
           (first == end || (first - 1)->intent <= first->intent)) {
        --first;
    }
    return first == end ? std::nullopt : std::optional(first->order);
}

double errorIn(const Facts& facts, const Comparison& comparison, std::size_t slot) {
    return comparison.predicted.empty() || comparison.actual == nullptr
               ? 0
               : differenceOf(facts.fieldOf({comparison.kind, slot}), comparison.predicted[slot],
                              comparison.actual->values[slot]);
}

/// Whether most of an error is still there at the next snapshot.
bool persists(const Facts& facts, const Comparison& comparison) {
    return comparison.next != nullptr && comparison.next->kind == comparison.kind &&
           std::ranges::all_of(comparison.beyondTolerance, [&](const Difference& each) {
               return errorIn(facts, *comparison.next, each.slot) /
                          errorIn(facts, comparison, each.slot) >
                      0.5;
           });
}

/// Whether the position is off by much the same at the next snapshot, whatever the speeds do.
bool staysOff(const Facts& facts, const Comparison& comparison) {
    if (comparison.next == nullptr || comparison.next->kind != comparison.kind) {
        return false;
    }
    double error = 0;
    double change = 0;
    for (const Difference& each : comparison.beyondTolerance) {
        if (isPosition(facts.fieldOf({comparison.kind, each.slot}))) {
            const double now = errorIn(facts, comparison, each.slot);
            error = std::hypot(error, now);
            change = std::hypot(change, errorIn(facts, *comparison.next, each.slot) - now);
        }
    }
    return change < error / 2;
}

/// Whether most of it is gone by then, in every field.
bool vanishes(const Facts& facts, const Comparison& comparison) {
    const Comparison* next = comparison.next;
    return next != nullptr && next->kind == comparison.kind && !next->predicted.empty() &&
           !comparison.beyondTolerance.empty() &&
           std::ranges::all_of(comparison.beyondTolerance, [&](const Difference& each) {
               return errorIn(facts, *next, each.slot) / errorIn(facts, comparison, each.slot) <
                      0.5;
           });
}

/// Whether some field is farther off than at the snapshot before.
bool grew(const PredictionLog& log, const Comparison& now) {
    const Comparison* before = now.previous;
    return std::ranges::any_of(now.beyondTolerance, [&](const Difference& each) {
        const bool stood = before != nullptr && !before->rebases && before->kind == now.kind;
        const double change = errorIn(log.facts, now, each.slot) -
                              (stood ? errorIn(log.facts, *before, each.slot) : 0);
        return !(std::abs(change) <= log.toleranceOf({now.kind, each.slot}, each.server));
    });
}

} // namespace

void PredictionLog::addRecorded(const Selection<Reconcile>& reconciles) {
    // A game records a replay's states either all before its decision or all after it.
    std::vector<std::optional<std::uint64_t>> earlyCuts;
    int votesForBefore = 0;
    std::uint64_t since = 0;
    for (std::size_t index = 0; index < reconciles.size(); ++index) {
        const Reconcile& each = reconciles[index];
        const bool sameSnapshot = index > 0 && reconciles[index - 1].tick == each.tick;
        const auto early =
            sameSnapshot ? earlyCuts.back() : replayBefore(predictions, since, each.order);
        earlyCuts.push_back(early);
        since = each.order;
        if (each.isCorrection()) {
            const auto after =
                std::ranges::lower_bound(predictions, each.order, {}, &PredictedState::order);
            votesForBefore +=
                (early ? 1 : 0) - (after != predictions.end() && after->replay ? 1 : 0);
        }
    }
    for (std::size_t index = 0; index < reconciles.size(); ++index) {
        const Reconcile& each = reconciles[index];
        const bool sameSnapshot = index > 0 && reconciles[index - 1].tick == each.tick;
        const std::uint64_t own = sameSnapshot ? comparisons.back().cut : each.order;
        Comparison& added = comparisons.emplace_back(Comparison{each});
        added.recorded = true;
        added.differences = comparableDifferences(each);
        added.cut = votesForBefore > 0 ? earlyCuts[index].value_or(own) : own;
        added.rebases = each.isCorrection() || each.decision == Decision::Adopted ||
                        (each.decision == Decision::Matched && each.replayed > 0);
        added.mispredicted = each.isCorrection();
        if (byTick_ || !each.ackedIntent) {
            added.ackedIntent = includedAt(each.epoch, each.tick);
            added.comparedIntent.reset();
            added.firstReplayed.reset();
        }
    }
}

void PredictionLog::addUnrecorded() {
    std::set<std::tuple<Epoch, Tick, EntityId>> done;
    for (const Comparison& each : comparisons) {
        done.emplace(each.epoch, each.tick, each.entity);
    }
    const auto add = [&](const auto& arrival, std::optional<IntentSeq> acked) {
        for (const EntityId entity : facts.self.listed) {
            const EntityView* actual = done.emplace(arrival.epoch, arrival.tick, entity).second
                                           ? truth(entity, arrival.tick)
                                           : nullptr;
            if (actual == nullptr) {
                continue;
            }
            Comparison& added = comparisons.emplace_back(Comparison{
                {.time = arrival.time,
                 .client = facts.client,
                 .epoch = arrival.epoch,
                 .tick = arrival.tick,
                 .entity = entity,
                 .kind = actual->row->kind,
                 .ackedIntent = acked && !byTick_ ? acked : includedAt(arrival.epoch, arrival.tick),
                 .order = arrival.order}});
            added.cut = arrival.order;
        }
    };
    for (const Snapshot& each : arrived_) {
        if (isApplied(each)) {
            add(each, each.lastIntent);
        }
    }
    for (const ReceivedState& each : facts.read<ReceivedState>(
             arrived_.empty() ? facts.own : std::nullopt, facts.around(reach, 500ms))) {
        add(each, std::nullopt);
    }
}

void PredictionLog::compareValues(Comparison& each) const {
    each.actual = truth(each.entity, each.tick);
    if (each.actual == nullptr || each.actual->row->kind != each.kind) {
        each.actual = nullptr;
        return;
    }
    if (each.predicted.empty() && each.ackedIntent) {
        each.prediction = newest(each.epoch, *each.ackedIntent, each.entity, each.cut);
        // A client that lags behind the server predicts a tick only after its snapshot.
        if (each.prediction == nullptr && !each.recorded) {
            each.prediction = firstRun(each.epoch, *each.ackedIntent, each.entity);
        }
        each.predicted = rowIn(each.prediction, each.entity, each.kind);
    }
    if (facts.states.hasParents()) {
        each.predicted = inFrameOf(each.predicted, *each.actual, each.tick);
    }
    each.beyondTolerance.clear();
    for (std::size_t slot = 0; slot < each.predicted.size(); ++slot) {
        const FieldRef field{each.kind, slot};
        const Value actual = each.actual->values[slot];
        if (each.predicted[slot] != actual && counts(field) &&
            gapOf(facts.fieldOf(field), each.predicted[slot], actual) >
                toleranceOf(field, actual)) {
            each.beyondTolerance.push_back(
                {static_cast<std::uint16_t>(slot), each.predicted[slot], actual});
        }
    }
}

bool PredictionLog::showsReplay(const Comparison& comparison) const {
    const auto first = comparison.ackedIntent
                           ? shifted(comparison.epoch, *comparison.ackedIntent, 1)
                           : std::nullopt;
    const std::uint64_t since = comparison.previous != nullptr ? comparison.previous->cut : 0;
    const std::uint64_t until = comparison.next != nullptr ? comparison.next->cut : UINT64_MAX;
    for (auto each = std::ranges::lower_bound(predictions, since, {}, &PredictedState::order);
         each != predictions.end() && each->order < until; ++each) {
        const bool starts =
            each == predictions.begin() || !(each - 1)->replay || (each - 1)->intent > each->intent;
        if (each->replay && (each->order > comparison.cut || (starts && each->intent == first))) {
            return true;
        }
    }
    return false;
}

bool PredictionLog::isWithheld(const Comparison& comparison) const {
    if (comparison.recorded || comparison.beyondTolerance.empty() ||
        viewOf(comparison.tick) == nullptr) {
        return false;
    }
    const auto row = held(comparison.entity, comparison.tick);
    if (!row || row->row->kind != comparison.kind) {
        return true;
    }
    return row->row->age > 0 &&
           std::ranges::any_of(comparison.beyondTolerance, [&](const Difference& each) {
               const FieldRef field{comparison.kind, each.slot};
               return gapOf(facts.fieldOf(field), row->values[each.slot], each.server) >
                      toleranceOf(field, each.server);
           });
}

void PredictionLog::inferDecisions() {
    const bool told = facts.supplies(facts.own, RecordKind::Reconcile);
    auto& habits = facts.memory<PredictionHabits>();
    for (const Comparison& each : told ? std::span<Comparison>() : comparisons) {
        if (vanishes(facts, each) && !showsReplay(each) && !showsReplay(*each.next)) {
            habits.vanished.insert(each.tick);
        }
        const Comparison* before = each.previous;
        if (before == nullptr || each.predicted.empty() || !each.beyondTolerance.empty()) {
            continue;
        }
        if (habits.right.size() < kLeastSamples && !before->predicted.empty() &&
            !std::ranges::equal(before->predicted, each.predicted)) {
            habits.right.insert(each.tick);
        }
    }
    habits.vanished.erase(habits.vanished.begin(),
                          habits.vanished.lower_bound(facts.tickAt(facts.window.first - kHorizon)));
    const bool correctsSilently = habits.vanished.size() >= 2;
    comparable_ = !byTick_ || told || habits.right.size() >= kLeastSamples;

    std::map<std::pair<Epoch, EntityId>, std::uint64_t> rewrittenAt;
    for (Comparison& each : comparisons) {
        const Comparison* before = each.previous;
        each.basis = before == nullptr || before->rebases ? before : before->basis;
        std::uint64_t& rewritten = rewrittenAt[{each.epoch, each.entity}];
        if (each.basis != nullptr && each.ackedIntent &&
            each.basis->ackedIntent == each.ackedIntent && each.basis->actual != nullptr &&
            each.basis->kind == each.kind) {
            each.prediction = nullptr;
            each.predicted = each.basis->actual->values;
            compareValues(each);
        } else if (!comparable_ || (each.prediction != nullptr && !facts.self.replays &&
                                    each.prediction->order < rewritten)) {
            each.predicted = {};
            each.beyondTolerance.clear();
        }
        if (!each.recorded && !each.beyondTolerance.empty()) {
            each.decision = Decision::Skipped;
            each.differences = each.beyondTolerance;
            each.magnitude = distanceBetween(facts, each.kind, each.predicted, each.actual->values);
        }
        each.withheld = isWithheld(each);
        if (!each.recorded && !told) {
            const bool wrong = !each.beyondTolerance.empty();
            const PredictedState* present = wrong ? presentAt(each.entity, each.cut) : nullptr;
            each.replayExpected =
                facts.self.replays && present != nullptr && present->intent > each.ackedIntent;
            const bool stays =
                persists(facts, each) || (each.replayExpected && staysOff(facts, each));
            each.rebases =
                !each.withheld &&
                (showsReplay(each) || (wrong && ((facts.self.replays && !stays) ||
                                                 (correctsSilently && !each.replayExpected))));
            each.mispredicted = grew(*this, each);
            each.decision = wrong && each.rebases ? Decision::Corrected : each.decision;
        }
        rewritten = each.rewrites() ? each.cut : rewritten;
    }
}

} // namespace syncscope::recorder::diagnosis
