#include "diagnosis/facts/prediction_log.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether an input lasts as long as the one before it and the time since then together: the client
/// has combined the two, and only the later one is sent and replayed.
bool absorbs(const Intent& input, const Intent& before) {
    if (!input.duration || !before.duration || input.epoch != before.epoch) {
        return false;
    }
    const Micros since = input.time - before.time;
    return 4 * std::chrono::abs(*input.duration - *before.duration - since) <
           std::min<Micros>(*before.duration, since);
}

} // namespace

PredictionLog::PredictionLog(const Facts& of, Micros back) : facts(of), reach(back) {
    if (!facts.own || !facts.self.predicts) {
        return;
    }
    // On a slow link, the window's snapshots are of ticks long past.
    MatchTime oldest = facts.window.first;
    if (const auto first = facts.first<Snapshot>(facts.own, facts.window)) {
        oldest = std::clamp(facts.match.timeOfTick(first->tick), oldest - kHorizon, oldest);
    }
    const TimeRange range{oldest - reach - facts.roundTrip(), facts.window.last + 500ms};
    held_ = facts.read<PredictedState>(facts.own, widened(range, 1s, 500ms));
    arrived_ = facts.read<Snapshot>(facts.own, range);
    applied = facts.read<IntentApplied>(facts.server, widened(range, 1s, {}));
    if (!facts.supplies(facts.server, RecordKind::IntentApplied) || applied.empty()) {
        sent_ = facts.read<Snapshot>(facts.server, range);
    }
    indexPredictions();
    listInputs();
    addRecorded(facts.read<Reconcile>(facts.own, range));
    addUnrecorded();
    std::ranges::stable_sort(comparisons, {}, &Comparison::cut);
    std::map<std::pair<Epoch, EntityId>, Comparison*> last;
    for (Comparison& each : comparisons) {
        if (Comparison* before = std::exchange(last[{each.epoch, each.entity}], &each)) {
            each.previous = before;
            before->next = &each;
        }
        compareValues(each);
        compareStart(each);
    }
    inferDecisions();
}

void PredictionLog::indexPredictions() {
    const auto acks = [](const Snapshot& each) { return each.lastIntent.has_value(); };
    const bool acked = std::ranges::any_of(arrived_, acks) || std::ranges::any_of(sent_, acks) ||
                       std::ranges::any_of(applied, usesNumber) ||
                       facts.first<Reconcile>(facts.own, facts.window, [](const Reconcile& each) {
                           return each.ackedIntent.has_value();
                       });
    byTick_ =
        !held_.empty() && (!acked || std::ranges::none_of(held_, [](const PredictedState& each) {
            return each.intent.has_value();
        }));
    predictions.reserve(held_.size());
    for (PredictedState each : held_) {
        each.intent = byTick_ ? IntentSeq{each.tick.value} : each.intent;
        if (each.intent) {
            predictions.push_back(each);
            byInput_.emplace_back(Key(each.epoch, *each.intent, each.order), &predictions.back());
        }
    }
    std::ranges::sort(byInput_);
}

void PredictionLog::listInputs() {
    const InputModel& model = facts.model.inputs;
    if (byTick_ || (model.consecutive() && (!model.haveDuration() || model.tickLocked()))) {
        return;
    }
    // A client may predict only once a frame, however many inputs it makes.
    std::set<std::pair<Epoch, IntentSeq>> combined;
    const auto made = facts.read<Intent>(facts.own, facts.around(reach + 2s, 1s));
    for (std::size_t index = 0; index < made.size(); ++index) {
        inputs_.emplace_back(made[index].epoch, made[index].sequence);
        if (index + 1 < made.size() && absorbs(made[index + 1], made[index])) {
            combined.insert(inputs_.back());
        }
    }
    for (const IntentApplied& each : applied) {
        if (each.sequence && !isStandIn(each)) {
            combined.erase({each.epoch, *each.sequence});
        }
    }
    byOne_ = model.consecutive() && combined.empty();
    for (const PredictedState& each : predictions) {
        inputs_.emplace_back(each.epoch, *each.intent);
    }
    std::erase_if(inputs_, [&](const auto& each) { return combined.contains(each); });
    std::ranges::sort(inputs_);
    inputs_.erase(std::unique(inputs_.begin(), inputs_.end()), inputs_.end());
}

const PredictedState* PredictionLog::newest(Epoch epoch, IntentSeq input, EntityId entity,
                                            std::uint64_t before) const {
    const auto keyOf = &decltype(byInput_)::value_type::first;
    const auto begin = std::ranges::lower_bound(byInput_, Key(epoch, input, 0), {}, keyOf);
    for (auto each = std::ranges::lower_bound(byInput_, Key(epoch, input, before), {}, keyOf);
         each != begin; --each) {
        if (facts.match.rows().find(*(each - 1)->second, entity)) {
            return (each - 1)->second;
        }
    }
    return nullptr;
}

const PredictedState* PredictionLog::firstRun(Epoch epoch, IntentSeq input, EntityId entity) const {
    for (auto each = std::ranges::lower_bound(byInput_, Key(epoch, input, 0), {},
                                              &decltype(byInput_)::value_type::first);
         each != byInput_.end() && each->first < Key(epoch, input + 1, 0); ++each) {
        if (!each->second->replay && facts.match.rows().find(*each->second, entity)) {
            return each->second;
        }
    }
    return nullptr;
}

const PredictedState* PredictionLog::presentAt(EntityId entity, std::uint64_t before) const {
    const auto end = std::ranges::lower_bound(predictions, before, {}, &PredictedState::order);
    return lastOf(std::span(predictions.begin(), end), [&](const PredictedState& each) {
        return facts.match.rows().find(each, entity).has_value();
    });
}

std::span<const Value> PredictionLog::rowIn(const PredictedState* prediction, EntityId entity,
                                            std::uint16_t kind) const {
    const auto row =
        prediction != nullptr ? facts.match.rows().find(*prediction, entity) : std::nullopt;
    return row && row->row->kind == kind ? row->values : std::span<const Value>();
}

std::optional<IntentSeq> PredictionLog::shifted(Epoch epoch, IntentSeq input,
                                                std::int64_t count) const {
    if (byOne_) {
        return input + count;
    }
    const auto found = std::ranges::lower_bound(inputs_, std::pair(epoch, input));
    const std::int64_t place = found - inputs_.begin() + count;
    return found != inputs_.end() && *found == std::pair(epoch, input) && place >= 0 &&
                   place < std::ssize(inputs_) && inputs_[place].first == epoch
               ? std::optional(inputs_[place].second)
               : std::nullopt;
}

std::optional<std::int64_t> PredictionLog::inputsBetween(Epoch epoch, IntentSeq from,
                                                         IntentSeq to) const {
    if (byOne_) {
        return to - from;
    }
    const auto placeOf = [&](IntentSeq input) {
        return std::ranges::lower_bound(inputs_, std::pair(epoch, input));
    };
    return shifted(epoch, from, 0) && shifted(epoch, to, 0)
               ? std::optional(placeOf(to) - placeOf(from))
               : std::nullopt;
}

std::optional<IntentSeq> PredictionLog::includedAt(Epoch epoch, Tick tick) const {
    if (byTick_) {
        return IntentSeq{tick.value};
    }
    if (sent_.empty() && !applied.empty()) {
        const auto end = std::ranges::upper_bound(applied, tick, {}, &IntentApplied::tick);
        const IntentApplied* last =
            lastOf(std::span(applied.begin(), end), [&](const IntentApplied& each) {
                return each.epoch == epoch && usesNumber(each);
            });
        return last != nullptr ? last->sequence : std::nullopt;
    }
    const auto acks = [&](const Snapshot& each) {
        return each.tick == tick && each.epoch == epoch && each.lastIntent;
    };
    const Snapshot* snapshot = firstOf(sent_, acks);
    snapshot = snapshot != nullptr ? snapshot : firstOf(arrived_, acks);
    return snapshot != nullptr ? snapshot->lastIntent : std::nullopt;
}

const ReceivedState* PredictionLog::viewOf(Tick tick) const {
    const auto [view, fresh] = views_.try_emplace(tick);
    if (fresh) {
        view->second = facts.last<ReceivedState>(facts.own, TickRange{tick, tick});
    }
    return view->second.get();
}

const EntityView* PredictionLog::received(EntityId entity, Tick tick) const {
    const auto row = held(entity, tick);
    return row && row->row->age == 0 ? &rows_.emplace_back(*row) : nullptr;
}

std::optional<EntityView> PredictionLog::held(EntityId entity, Tick tick) const {
    const ReceivedState* view = viewOf(tick);
    return view != nullptr ? facts.match.rows().find(*view, entity) : std::nullopt;
}

const EntityView* PredictionLog::truth(EntityId entity, Tick tick) const {
    return facts.supplies(facts.server, RecordKind::ServerState) || facts.states.at(tick).state
               ? facts.states.find(entity, tick)
               : received(entity, tick);
}

Citation PredictionLog::citeTruth(Tick tick, Sentence text) const {
    const Held<ServerState>& state = facts.states.at(tick).state;
    return state ? facts.cite(facts.server, *state, std::move(text))
                 : facts.cite(facts.own, *viewOf(tick), std::move(text));
}

bool PredictionLog::counts(FieldRef field) const {
    // A server that takes the client's word for its position simulates nothing else of it.
    return facts.model.isPredicted(field) &&
           (!facts.model.inputs.carryPosition() || isPosition(facts.fieldOf(field)));
}

double PredictionLog::toleranceOf(FieldRef field, Value value) const {
    const Field& described = facts.fieldOf(field);
    return described.tolerance + facts.model.precision.stepOf(field, Viewer::Owner) +
           floatDrift(described, value);
}

} // namespace syncscope::recorder::diagnosis
