// correction-skipped: the client held a differing server state, and did not reconcile.

#include "analysis/causes/course.hpp"

namespace syncscope::recorder::causes {
namespace {

/// A game may reconcile only the newest of a frame's snapshots, so an error must outlast a few.
constexpr std::size_t kStandingSnapshots = 3;
constexpr Micros kStandingTime = 150ms;

struct Disagreement {
    std::size_t slot = 0;
    bool gross = false; ///< Beyond any doubt about how the game measures its tolerance.
};

std::optional<Disagreement> disagreementOf(const std::vector<Slot>& slots,
                                           std::span<const Value> predicted,
                                           std::span<const Value> received) {
    constexpr double kUnstatedTolerance = 0.01;
    std::optional<Disagreement> found;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const double gap = field.predicted ? gapOf(field, predicted[slot], received[slot]) : 0;
        if (gap > field.tolerance + floatNoise(field, received[slot]) && !(found && found->gross)) {
            const double doubt =
                field.isReal() ? std::max({field.tolerance, 2 * field.step, kUnstatedTolerance})
                               : 0;
            found = {slot, gap > field.tolerance + doubt};
        }
    }
    return found;
}

/// Holds each received state against the prediction for its acked intent.
class StandingErrors {
public:
    StandingErrors(const Inquiry& inquiry, const Selection<Reconcile>& reconciles, Ledger& ledger)
        : inquiry_(inquiry), reconciles_(reconciles), ledger_(ledger) {}

    void check(const ReceivedState& state, const PredictedState& prediction, bool replaysRecorded) {
        const RowReader& rows = inquiry_.match.rows();
        rows.forEach(prediction, [&](EntityView predicted) {
            const EntityId entity = predicted.row->id;
            const auto received = rows.find(state, entity);
            if (!received || received->row->age != 0 ||
                received->row->kind != predicted.row->kind) {
                return;
            }
            const auto wrong = disagreementOf(rows.slotsOfKind(predicted.row->kind),
                                              predicted.values, received->values);
            if (!wrong || actedOn(state, prediction, entity, replaysRecorded)) {
                runs_.erase(entity);
                return;
            }
            Run& run = runs_
                           .try_emplace(entity, Run{.first = &state,
                                                    .told = told(state, prediction, predicted,
                                                                 *received, wrong->slot)})
                           .first->second;
            run.gross = run.gross || wrong->gross;
            const TimeRange span{inquiry_.onClient(run.first->time), inquiry_.onClient(state.time)};
            const bool stands = ++run.snapshots >= kStandingSnapshots &&
                                span.last - span.first >= kStandingTime && run.gross &&
                                inquiry_.recorded(inquiry_.own, RecordKind::Reconcile, span) &&
                                inquiry_.recorded(inquiry_.own, RecordKind::PredictedState, span);
            if (inquiry_.judgesOnClient(state.time)) {
                run.told.ticks.last = state.tick;
                run.told.certainty = stands ? Certainty::Firm : Certainty::Hint;
                run.told.continues = run.reported || !stands;
                ledger_.add(inquiry_, run.told);
            }
            run.reported = run.reported || stands;
        });
    }

    /// With no new ack, a game may not compare. But if it turns out to skip, it began here.
    void noteUncompared(const ReceivedState& state, const ReceivedState& before,
                        const PredictedState& prediction) {
        const RowReader& rows = inquiry_.match.rows();
        rows.forEach(prediction, [&](EntityView predicted) {
            const auto now = rows.find(state, predicted.row->id);
            const auto then = rows.find(before, predicted.row->id);
            const auto reconciled = [&](const Reconcile& each) {
                return each.tick == state.tick && each.epoch == state.epoch;
            };
            const auto wrong =
                now && then && now->row->kind == predicted.row->kind &&
                        then->row->kind == predicted.row->kind
                    ? disagreementOf(rows.slotsOfKind(now->row->kind), then->values, now->values)
                    : std::nullopt;
            if (wrong && inquiry_.judgesOnClient(state.time) &&
                std::ranges::none_of(reconciles_, reconciled)) {
                Occurrence hint = told(state, prediction, *then, *now, wrong->slot);
                hint.certainty = Certainty::Hint;
                hint.continues = true;
                ledger_.add(inquiry_, std::move(hint));
            }
        });
    }

private:
    struct Run {
        const ReceivedState* first = nullptr;
        Occurrence told;
        std::size_t snapshots = 0;
        bool gross = false;
        bool reported = false;
    };

    /// Whether the client replayed at this state, or at another since the prediction was recorded.
    [[nodiscard]] bool actedOn(const ReceivedState& state, const PredictedState& prediction,
                               EntityId entity, bool replaysRecorded) const {
        return std::ranges::any_of(reconciles_, [&](const Reconcile& each) {
            if (each.entity != entity || each.epoch != state.epoch) {
                return false;
            }
            if (each.tick == state.tick) {
                return rebases(each) || each.decision == Decision::Skipped ||
                       each.comparedIntent.value_or(*prediction.intent) != *prediction.intent;
            }
            return rebases(each) && each.order > prediction.order && each.order < state.order &&
                   (!replaysRecorded || each.ackedIntent >= prediction.intent);
        });
    }

    [[nodiscard]] Occurrence told(const ReceivedState& state, const PredictedState& prediction,
                                  EntityView predicted, EntityView received,
                                  std::size_t index) const {
        const Slot& slot = inquiry_.match.rows().slotsOfKind(predicted.row->kind)[index];
        const std::string ours = valueText(slot.field, predicted.values[index]);
        const std::string theirs = valueText(slot.field, received.values[index]);
        return {.cause = Cause::CorrectionSkipped,
                .ticks = {state.tick, state.tick},
                .time = inquiry_.onClient(state.time),
                .entity = predicted.row->id,
                .size = gapOf(slot.field, predicted.values[index], received.values[index]),
                .unit = slot.field.unit,
                .text = fmt::format("the client had predicted {} = {} for intent {} and received "
                                    "{}, but did not correct it, then or at the next snapshots.",
                                    slot.name, ours, prediction.intent->value, theirs),
                .evidence = {inquiry_.cite(inquiry_.own, prediction,
                                           fmt::format("intent {} predicts {} = {}",
                                                       prediction.intent->value, slot.name, ours)),
                             inquiry_.cite(inquiry_.own, state,
                                           fmt::format("tick {} has {} = {}", state.tick.value,
                                                       slot.name, theirs))},
                .intent = IntentRef{inquiry_.client, state.epoch, *prediction.intent}};
    }

    const Inquiry& inquiry_;
    const Selection<Reconcile>& reconciles_;
    Ledger& ledger_;
    std::map<EntityId, Run> runs_;
};

/// Whether a reconcile's own figures show an error beyond the tolerance.
bool admitsError(const Inquiry& inquiry, const Reconcile& reconcile) {
    if (reconcile.kind >= inquiry.match.description().kinds.size()) {
        return reconcile.magnitude > 0;
    }
    const std::vector<Slot>& slots = inquiry.match.rows().slotsOfKind(reconcile.kind);
    const auto x = inquiry.match.description().kinds[reconcile.kind].findSlot(Role::PositionX);
    return (x && reconcile.magnitude >
                     2 * slots[*x].field.tolerance + inquiry.positionSlack(reconcile.kind)) ||
           std::ranges::any_of(reconcile.differences, [&](const Difference& each) {
               const Field& field = slots[each.slot].field;
               return gapOf(field, each.predicted, each.server) >
                      std::max(field.tolerance, field.step) + floatNoise(field, each.server);
           });
}

/// Views are bulky, so they are read only if some prediction that was let stand differs from the
/// server's own state, or that state is not at hand.
bool mayHaveSkipped(const Inquiry& inquiry, const Selection<Snapshot>& snapshots,
                    const Selection<PredictedState>& predictions,
                    const Selection<Reconcile>& reconciles) {
    const RowReader& rows = inquiry.match.rows();
    return std::ranges::any_of(snapshots, [&](const Snapshot& snapshot) {
        const PredictedState* prediction = lastOf(predictions, [&](const PredictedState& each) {
            return each.intent && each.intent == snapshot.lastIntent && each.order < snapshot.order;
        });
        bool stands = false;
        if (prediction != nullptr && isApplied(snapshot)) {
            rows.forEach(*prediction, [&](EntityView predicted) {
                const EntityView* actual = inquiry.worlds.find(predicted.row->id, snapshot.tick);
                const auto acts = [&](const Reconcile& each) {
                    return each.tick == snapshot.tick && each.entity == predicted.row->id &&
                           rebases(each);
                };
                stands = stands || actual == nullptr || actual->row->kind != predicted.row->kind ||
                         (disagreementOf(rows.slotsOfKind(actual->row->kind), predicted.values,
                                         actual->values) &&
                          std::ranges::none_of(reconciles, acts));
            });
        }
        return stands;
    });
}

} // namespace

std::optional<Occurrence> asEmptyCorrection(const Course& course, std::size_t onset) {
    const Inquiry& inquiry = course.inquiry;
    const Reconcile* basis = course.basis;
    const Step& step = course.steps[onset];
    if (onset != 1 || !course.startsAtBasis() || !basis->isCorrection() || !basis->ackedIntent ||
        step.prediction == nullptr || step.prediction->order > basis->order ||
        step.prediction->time == basis->time ||
        basis->magnitude <= inquiry.positionSlack(basis->kind) ||
        course.positionError(onset) < basis->magnitude / 2) {
        return std::nullopt;
    }
    return Occurrence{
        .cause = Cause::CorrectionSkipped,
        .certainty = Certainty::Likely,
        .ticks = {basis->tick, course.correction.tick},
        .text = fmt::format("That error was there at tick {} already. The client recorded a "
                            "correction then, but kept its old predictions.",
                            basis->tick.value),
        .evidence = {inquiry.cite(
            inquiry.own, *basis,
            fmt::format("an error of {} is to be corrected", inquiry.length(basis->magnitude)))}};
}

void findSkippedCorrections(const Inquiry& inquiry, Ledger& ledger) {
    const auto reconciles = inquiry.read<Reconcile>(inquiry.own, inquiry.around(2s, 1s));
    for (const Reconcile& each : reconciles) {
        if (each.decision == Decision::Skipped && inquiry.judgesOnClient(each.time) &&
            admitsError(inquiry, each)) {
            ledger.add(inquiry,
                       {.cause = Cause::CorrectionSkipped,
                        .ticks = {each.tick, each.tick},
                        .time = inquiry.onClient(each.time),
                        .entity = each.entity,
                        .size = each.magnitude,
                        .unit = positionUnitOf(inquiry.match.description()),
                        .impact = 0.2,
                        .text = fmt::format("the client found an error beyond the tolerance, {} in "
                                            "position, and left it standing.",
                                            inquiry.length(each.magnitude)),
                        .evidence = {inquiry.cite(inquiry.own, each, "the decision is to skip")}});
        }
    }

    const auto predictions = inquiry.read<PredictedState>(inquiry.own, inquiry.around(2s));
    const auto snapshots = inquiry.read<Snapshot>(inquiry.own, inquiry.around(1s, 100ms));
    if (!mayHaveSkipped(inquiry, snapshots, predictions, reconciles)) {
        return;
    }
    StandingErrors errors(inquiry, reconciles, ledger);
    std::unordered_map<IntentSeq, const PredictedState*> newest;
    std::optional<IntentSeq> lastAcked;
    const ReceivedState* previous = nullptr;
    bool replaysRecorded = false;
    auto next = predictions.begin();
    const auto states = inquiry.read<ReceivedState>(inquiry.own, inquiry.around(1s));
    for (const ReceivedState& state : states) {
        for (; next != predictions.end() && next->order < state.order; ++next) {
            replaysRecorded = replaysRecorded || next->replay;
            if (next->intent) {
                newest[*next->intent] = &*next;
            }
        }
        const Snapshot* snapshot = firstOf(snapshots, [&](const Snapshot& each) {
            return each.tick == state.tick && each.epoch == state.epoch && isApplied(each);
        });
        if (snapshot == nullptr || !snapshot->lastIntent) {
            continue;
        }
        const bool sameAck = std::exchange(lastAcked, snapshot->lastIntent) == snapshot->lastIntent;
        const ReceivedState* before = std::exchange(previous, &state);
        const auto found = newest.find(*lastAcked);
        if (found == newest.end() || found->second->epoch != state.epoch) {
            continue;
        }
        if (sameAck) {
            errors.noteUncompared(state, *before, *found->second);
        } else {
            errors.check(state, *found->second, replaysRecorded);
        }
    }
}

} // namespace syncscope::recorder::causes
