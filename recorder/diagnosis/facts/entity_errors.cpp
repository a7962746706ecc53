// The replication and prediction errors, which are held against the server's state.

#include "diagnosis/facts/entity_errors.hpp"

#include "diagnosis/facts/replication_errors.hpp"
#include "diagnosis/facts/state_pairs.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

EntityError errorAtTick(const Facts& facts, ErrorType type, const EntityRow& row, Tick tick) {
    return {.type = type,
            .entity = row.id,
            .kind = row.kind,
            .time = facts.match.timeOfTick(tick),
            .tick = static_cast<double>(tick.value)};
}

void addPlaces(const Facts& facts, EntityError& error, std::span<const Value> values,
               const EntityView& actual, Tick tick) {
    if (const auto pose = facts.states.pose(error.kind, actual.values, tick)) {
        error.distance = distanceBetween(facts, error.kind, values, actual.values);
        error.expectedPlace = pose->position;
    }
}

/// A row that is merely old has had time to be removed after kRepairTime.
bool isGoneFromServer(const Facts& facts, const EntityRow& row, Tick viewTick) {
    const auto lacks = [&](Tick tick) {
        const ServerStateIndex::World& world = facts.states.at(tick);
        return world.state && world.find(row.id) == nullptr;
    };
    return lacks(viewTick - std::min<std::int64_t>(row.age, facts.ticksIn(kRepairTime))) &&
           lacks(viewTick);
}

/// Whether a slot, or without one the entity's existence, is as the server had it a moment before
/// or after, and the next view has moved on. A game may take its patches between two steps.
bool isCaughtBetweenSteps(const Facts& facts, const ReceivedState& view, EntityView held,
                          std::optional<std::size_t> slot) {
    const auto isAlike = [&](const EntityView* other) {
        return other != nullptr && other->row->kind == held.row->kind &&
               (!slot || other->values[*slot] == held.values[*slot]);
    };
    const auto next = facts.first<ReceivedState>(
        facts.own, TickRange{view.tick + 1, view.tick + facts.ticksIn(kOtherPause)});
    const auto then = next ? facts.match.rows().find(*next, held.row->id) : std::nullopt;
    const bool stays = then && (then->row->flags & EntityRow::kRemoved) == 0 && isAlike(&*then);
    const auto serverHad = [&](std::int64_t later) {
        return isAlike(facts.states.find(held.row->id, view.tick + later));
    };
    return serverHad(1) || (!stays && (serverHad(-1) || serverHad(-2)));
}

/// A reference to an entity that the client does not have may reach it as none.
bool namesUnseenEntity(const Facts& facts, const ReceivedState& view, const Field& field,
                       Value held, Value actual) {
    return field.type == FieldType::Entity && held.asEntity() == kNoEntity &&
           !facts.match.rows().find(view, actual.asEntity());
}

std::optional<EntityError> replicationErrorOf(const Facts& facts, const ReceivedState& view,
                                              const Snapshot* sent, EntityView held) {
    const EntityRow& row = *held.row;
    EntityError error = errorAtTick(facts, ErrorType::Replication, row, view.tick);
    if ((row.flags & EntityRow::kRemoved) != 0 || isLeftOut(sent, row)) {
        return std::nullopt;
    }
    if (isGoneFromServer(facts, row, view.tick)) {
        error.presence = Presence::OnlyOnClient;
        return isCaughtBetweenSteps(facts, view, held, {}) ? std::nullopt : std::optional(error);
    }
    const Tick sampled = view.tick - row.age;
    const EntityView* actual = facts.states.find(row.id, sampled);
    if (actual == nullptr || actual->row->kind != row.kind) {
        return std::nullopt;
    }
    error.tick = static_cast<double>(sampled.value);
    const bool owned = facts.self.drivenIsSure && facts.self.drives(row.id);
    const bool sameParent = haveSameParent(facts, held, *actual);
    for (std::size_t slot = 0; slot < held.values.size(); ++slot) {
        const FieldRef field{row.kind, slot};
        const Value value = held.values[slot];
        const Field& described = facts.fieldOf(field);
        if (value != actual->values[slot] && isSentAlike(described, owned, sameParent) &&
            !namesUnseenEntity(facts, view, described, value, actual->values[slot]) &&
            (described.isReal() || !isCaughtBetweenSteps(facts, view, held, slot))) {
            addFieldError(facts, error, slot, value, actual->values[slot],
                          sendingSlack(facts, field, value, actual->values[slot], owned));
        }
    }
    if (sameParent) {
        addPlaces(facts, error, held.values, *actual, sampled);
    }
    return error;
}

/// The client's comparisons of an entity on either side of a tick.
struct NearComparisons {
    const Comparison* rewriting = nullptr; ///< The last before it that changed the prediction.
    const Comparison* next = nullptr;      ///< The first of that tick or a later one.

    NearComparisons(const PredictionLog& log, Epoch epoch, EntityId entity, Tick tick) {
        for (const Comparison& each : log.comparisons) {
            if (each.entity != entity || each.epoch != epoch) {
                continue;
            }
            if (each.tick >= tick) {
                next = &each;
                break;
            }
            rewriting = each.rewrites() ? &each : rewriting;
        }
    }
};

EntityError errorOfReconcile(const PredictionLog& log, const Comparison& reconcile) {
    EntityError error = errorAtTick(log.facts, ErrorType::Prediction,
                                    {reconcile.entity, reconcile.kind}, reconcile.tick);
    error.against = Layer::Received;
    error.distance = reconcile.magnitude;
    for (const Difference& each : reconcile.differences) {
        addFieldError(log.facts, error, each.slot, each.predicted, each.server,
                      log.toleranceOf({reconcile.kind, each.slot}, each.server));
    }
    std::ranges::sort(error.fields, {}, &FieldError::slot);
    return error;
}

std::optional<EntityError> predictionErrorOf(const PredictionLog& log,
                                             const PredictedState* prediction,
                                             const NearComparisons& near, EntityId entity,
                                             Tick tick) {
    const Facts& facts = log.facts;
    const EntityView* actual = log.truth(entity, tick);
    // A client that records no replays has changed this prediction since.
    const bool outdated = prediction != nullptr && !facts.self.replays &&
                          near.rewriting != nullptr && prediction->order < near.rewriting->cut;
    std::span<const Value> values = actual != nullptr && !outdated && log.isComparable()
                                        ? log.rowIn(prediction, entity, actual->row->kind)
                                        : std::span<const Value>();
    if (values.empty()) {
        const bool told = near.next != nullptr && near.next->tick == tick && near.next->recorded &&
                          near.next->decision != Decision::Adopted;
        return told ? std::optional(errorOfReconcile(log, *near.next)) : std::nullopt;
    }
    values = facts.states.hasParents() ? log.inFrameOf(values, *actual, tick) : values;
    EntityError error = errorAtTick(facts, ErrorType::Prediction, *actual->row, tick);
    error.against = facts.states.at(tick).state ? Layer::Server : Layer::Received;
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
        const FieldRef field{error.kind, slot};
        if (values[slot] != actual->values[slot] && log.counts(field)) {
            addFieldError(facts, error, slot, values[slot], actual->values[slot],
                          log.toleranceOf(field, actual->values[slot]));
        }
    }
    addPlaces(facts, error, values, *actual, tick);
    return error;
}

std::optional<EntityError> predictionErrorAt(const PredictionLog& log, Epoch epoch, EntityId entity,
                                             Tick tick) {
    const NearComparisons near(log, epoch, entity, tick);
    const auto input = log.includedAt(epoch, tick);
    const PredictedState* prediction = nullptr;
    // After its last input and snapshot, a connection is over.
    if (input && (near.next != nullptr || input != log.includedAt(epoch, tick - 1))) {
        prediction =
            log.newest(epoch, *input, entity, near.next != nullptr ? near.next->cut : UINT64_MAX);
        prediction = prediction != nullptr ? prediction : log.firstRun(epoch, *input, entity);
    }
    return predictionErrorOf(log, prediction, near, entity, tick);
}

EntityError errorOfPair(const Facts& facts, const StatePairs& all, const StatePair& pair,
                        EntityId entity) {
    EntityError error = errorAtTick(facts, ErrorType::Prediction, {entity, all.kind}, pair.tick);
    error.time = facts.onClient(pair.prediction->time);
    error.distance = 0;
    const auto row = facts.match.rows().find(*pair.prediction, entity);
    std::vector<Value> expected(row->values.begin(), row->values.end());
    for (std::size_t axis = 0; axis < pair.axes.size() && !pair.isExact; ++axis) {
        const PairedValue& each = pair.axes[axis];
        const std::size_t slot = all.slots[axis];
        expected[slot] = facts.fieldOf({all.kind, slot}).isReal()
                             ? Value::real(each.server)
                             : Value::integer(std::llround(each.server));
        addFieldError(facts, error, slot, row->values[slot], expected[slot],
                      each.slack + all.doubtTicks * std::abs(each.perTick));
    }
    addPlaces(facts, error, row->values, {row->row, expected}, pair.tick);
    return error;
}

} // namespace

void addFieldError(const Facts& facts, EntityError& into, std::size_t slot, Value value,
                   Value expected, double allowed) {
    const Field& field = facts.fieldOf({into.kind, slot});
    const double gap = gapOf(field, value, expected);
    if (gap == 0) {
        return;
    }
    const auto plain = [](Value each) { return isMissing(each) ? Value::absent() : each; };
    const bool hasSize = std::isfinite(gap) && (field.isReal() || field.type == FieldType::Integer);
    into.fields.push_back({slot, plain(value), plain(expected),
                           hasSize ? differenceOf(field, expected, value) : HUGE_VAL, allowed,
                           isPosition(field)});
}

TickRange ticksBeginningIn(const Facts& facts) {
    TickRange ticks{facts.tickAt(facts.window.first), facts.tickAt(facts.window.last) + 1};
    // A client's file may have heard of several ticks at one moment.
    for (int steps = 0; steps < 1000; ++steps) {
        const bool earlier = facts.match.timeOfTick(ticks.first - 1) >= facts.window.first;
        const bool later = facts.match.timeOfTick(ticks.last) > facts.window.last;
        if (!earlier && !later) {
            break;
        }
        ticks = {ticks.first - (earlier ? 1 : 0), ticks.last - (later ? 1 : 0)};
    }
    return {ticks.first + (facts.match.timeOfTick(ticks.first) < facts.window.first ? 1 : 0),
            ticks.last};
}

void listReplicationErrors(const Facts& facts, const ReceivedState& view, const ErrorSink& sink) {
    if (!facts.states.at(view.tick).state) {
        return;
    }
    // The server's snapshots are bulky, and say nothing more of an entity that arrived as it is.
    if (const auto held =
            sink.entity != kNoEntity ? facts.match.rows().find(view, sink.entity) : std::nullopt) {
        if (const auto error = replicationErrorOf(facts, view, nullptr, *held);
            error && !error->exceeds()) {
            sink.visit(*error);
            return;
        }
    }
    const auto sent =
        facts.last<Snapshot>(facts.server, TickRange{view.tick, view.tick},
                             [&](const Snapshot& each) { return each.epoch == view.epoch; });
    std::vector<EntityId> inView;
    facts.match.rows().forEach(view, [&](EntityView held) {
        if (sink.wants(held.row->id)) {
            inView.push_back(held.row->id);
            if (const auto error = replicationErrorOf(facts, view, sent.get(), held)) {
                sink.visit(*error);
            }
        }
    });
    // Only the server's word tells an entity that went missing from one that it kept back.
    std::ranges::sort(inView);
    for (const SnapshotEntry& entry :
         sent && sent->parts == 1 ? sent->entities : std::span<const SnapshotEntry>()) {
        const bool missing = entry.coverage == Coverage::Sent && sink.wants(entry.entity) &&
                             !std::ranges::binary_search(inView, entry.entity);
        const EntityView* actual = missing ? facts.states.find(entry.entity, view.tick) : nullptr;
        if (actual != nullptr && (actual->row->flags & EntityRow::kRemoved) == 0) {
            EntityError error = errorAtTick(facts, ErrorType::Replication, *actual->row, view.tick);
            error.presence = Presence::OnlyOnServer;
            sink.visit(error);
        }
    }
}

void listPredictionErrors(const PredictionLog& log, const ErrorSink& sink) {
    std::set<Epoch, std::greater<>> epochs;
    for (const PredictedState& each : log.predictions) {
        epochs.insert(each.epoch);
    }
    for (const Comparison& each : log.comparisons) {
        epochs.insert(each.epoch);
    }
    const TickRange ticks = ticksBeginningIn(log.facts);
    for (Tick tick = ticks.first; tick <= ticks.last && !epochs.empty(); ++tick) {
        for (const EntityId entity : log.facts.self.listed) {
            for (auto epoch = epochs.begin(); epoch != epochs.end() && sink.wants(entity);
                 ++epoch) {
                if (const auto error = predictionErrorAt(log, *epoch, entity, tick)) {
                    sink.visit(*error);
                    break;
                }
            }
        }
    }
}

void listPredictionErrors(const PredictionLog& log, std::uint64_t order, Tick tick,
                          const ErrorSink& sink) {
    const PredictedState* prediction =
        firstOf(log.predictions, [&](const PredictedState& each) { return each.order == order; });
    if (prediction == nullptr || log.includedAt(prediction->epoch, tick) != prediction->intent) {
        return;
    }
    for (const EntityRow& row : prediction->rows) {
        if (const auto error =
                sink.wants(row.id)
                    ? predictionErrorOf(log, prediction, {log, prediction->epoch, row.id, tick},
                                        row.id, tick)
                    : std::nullopt) {
            sink.visit(*error);
        }
    }
}

void listPairedErrors(const Facts& facts, const std::function<bool(const PredictedState&)>& wanted,
                      const ErrorSink& sink) {
    for (const EntityId entity : facts.self.listed) {
        if (!sink.wants(entity)) {
            continue;
        }
        const StatePairs all(facts, entity);
        for (const StatePair& pair : all.pairs) {
            if (wanted(*pair.prediction)) {
                sink.visit(errorOfPair(facts, all, pair, entity));
            }
        }
    }
}

} // namespace syncscope::recorder::diagnosis
