#include "diagnosis/facts/replication_errors.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

class ViewComparison {
public:
    ViewComparison(const Facts& facts, const ViewMoment& moment)
        : facts_(facts), moment_(moment), now_(facts.states.at(moment.state->tick)) {}

    std::vector<WrongValue> wrongValues() && {
        facts_.match.rows().forEach(*moment_.state, [&](EntityView held) {
            if (now_.state && wrong_.size() < kMostWrongValues &&
                (held.row->flags & EntityRow::kRemoved) == 0) {
                compare(held);
            }
        });
        return std::move(wrong_);
    }

private:
    void compare(EntityView held) {
        const EntityRow& row = *held.row;
        // After a reconnect no entity can be older than the connection.
        const Tick sampled = moment_.state->tick - (moment_.rejoins() ? 0 : row.age);
        const ServerStateIndex::World& world =
            sampled == moment_.state->tick ? now_ : facts_.states.at(sampled);
        const EntityView* actual = world.find(row.id);
        if (!world.state || (actual != nullptr && (actual->row->kind != row.kind ||
                                                   (moment_.rejoins() && row.age != 0)))) {
            return;
        }
        if (actual == nullptr ||
            (moment_.provenWrong() && (actual->row->flags & EntityRow::kRemoved) != 0 &&
             row.age == 0)) {
            const bool seen = before(row).has_value();
            add({.entity = row.id, .kind = row.kind, .kept = seen, .wasSeen = seen}, row);
            return;
        }
        if (row.age == 0 && !moment_.provenWrong() && moment_.hashesAgree != true &&
            inFog(moment_.sent, row.id) && before(row)) {
            wrong_.push_back({.entity = row.id,
                              .kind = row.kind,
                              .kept = true,
                              .wasSeen = true,
                              .fogged = true});
            return;
        }
        const std::vector<Slot>& slots = facts_.slotsOf(row.kind);
        const bool owned = facts_.self.drivenIsSure && facts_.self.drives(row.id);
        const bool sameParent = haveSameParent(facts_, held, *actual);
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            const Value value = held.values[slot];
            if (value == actual->values[slot]) {
                continue;
            }
            if (isSentAlike(slots[slot].field, owned, sameParent) &&
                !closeEnough(facts_, {row.kind, slot}, value, actual->values[slot], owned) &&
                !leftOut(row)) {
                const auto earlier = before(row);
                add({.entity = row.id,
                     .kind = row.kind,
                     .slot = slot,
                     .held = value,
                     .actual = actual->values[slot],
                     .kept = earlier && earlier->values[slot] == value,
                     .wasSeen = earlier.has_value(),
                     .undone = asAtBaseline(*actual, slot)},
                    row);
            }
        }
    }

    void add(WrongValue wrong, const EntityRow& row) {
        if (leftOut(row)) {
            return;
        }
        const Tick sampled = moment_.state->tick - row.age;
        const Tick oldest = sampled - facts_.ticksIn(1s);
        for (Tick tick = sampled + 2; !wrong.kept && !wrong.lagging && tick >= oldest;
             tick = tick - 1) {
            const EntityView* then = facts_.states.find(row.id, tick);
            wrong.lagging = then != nullptr && then->row->kind == row.kind &&
                            (!wrong.slot || closeEnough(facts_, {row.kind, *wrong.slot}, wrong.held,
                                                        then->values[*wrong.slot]));
        }
        wrong_.push_back(wrong);
    }

    [[nodiscard]] std::optional<EntityView> before(const EntityRow& row) const {
        const auto found = moment_.previous != nullptr
                               ? facts_.match.rows().find(*moment_.previous, row.id)
                               : std::nullopt;
        return found && found->row->kind == row.kind ? found : std::nullopt;
    }

    /// Whether the delta's baseline, older than the client's last view, had the same in a slot.
    [[nodiscard]] bool asAtBaseline(EntityView actual, std::size_t slot) const {
        const auto baseline = moment_.sent != nullptr ? moment_.sent->baseline : std::nullopt;
        const EntityView* then =
            baseline && moment_.previous != nullptr && baseline < moment_.previous->tick
                ? facts_.states.find(actual.row->id, *baseline)
                : nullptr;
        const EntityView* since =
            then != nullptr ? facts_.states.find(actual.row->id, moment_.previous->tick) : nullptr;
        if (since == nullptr || then->row->kind != actual.row->kind ||
            since->row->kind != actual.row->kind) {
            return false;
        }
        const FieldRef field{actual.row->kind, slot};
        return closeEnough(facts_, field, then->values[slot], actual.values[slot]) &&
               !closeEnough(facts_, field, since->values[slot], actual.values[slot]);
    }

    [[nodiscard]] bool leftOut(const EntityRow& row) const {
        return isLeftOut(moment_.sent, row, !moment_.provenWrong());
    }

    const Facts& facts_;
    const ViewMoment& moment_;
    const ServerStateIndex::World& now_;
    std::vector<WrongValue> wrong_;
};

ViewMoment momentOf(const Snapshot& applied, const Selection<Snapshot>& sent) {
    ViewMoment moment{
        .sent = firstOf(sent, [&](const Snapshot& each) { return sameSnapshot(each, applied); }),
        .applied = &applied};
    if (moment.sent != nullptr && moment.sent->viewHash && applied.viewHash) {
        moment.hashesAgree = moment.sent->viewHash == applied.viewHash;
    }
    return moment;
}

/// Notes what the client has taken over from the server since its view before.
void noteFollowed(const Facts& facts, const ViewMoment& moment, std::set<FieldRef>& followed) {
    const RowReader& rows = facts.match.rows();
    // Most views list the same entities in the same order as the one before.
    std::vector<EntityView> before;
    rows.forEach(*moment.previous, [&](EntityView each) { before.push_back(each); });
    std::size_t index = 0;
    rows.forEach(*moment.state, [&](EntityView now) {
        const std::uint16_t kind = now.row->kind;
        const bool same = index < before.size() && before[index].row->id == now.row->id &&
                          before[index].row->kind == kind && now.row->flags == 0;
        for (std::size_t slot = 0; same && slot < now.values.size(); ++slot) {
            const Value was = before[index].values[slot];
            if (was != now.values[slot] && !was.isAbsent() && !now.values[slot].isAbsent()) {
                followed.insert({kind, slot});
            }
        }
        ++index;
    });
    for (const EntityView& each :
         moment.state->rows.size() < before.size() ? before : std::vector<EntityView>()) {
        if (facts.states.find(each.row->id, moment.state->tick) == nullptr &&
            !rows.find(*moment.state, each.row->id)) {
            followed.insert({each.row->kind, each.values.size()});
        }
    }
}

} // namespace

double sendingSlack(const Facts& facts, FieldRef named, Value held, Value actual, bool owned) {
    const Field& field = facts.fieldOf(named);
    if (isMissing(held) || isMissing(actual) || field.type == FieldType::Text) {
        return 0;
    }
    // Where it is not known whose the entity is, the coarser step counts.
    const double step = owned ? ownerStepOf(field) : std::max(field.step, ownerStepOf(field));
    const bool stated = field.step > 0 || (owned && field.ownerStep);
    if (field.role == Role::Orientation) {
        // The largest component is worked out from the other three, and sums their rounding.
        return field.threshold + 2 * (stated ? step : std::max(step, kUnstatedTurn)) +
               kPackedDegrees;
    }
    const double number = field.number(actual);
    const bool clamped = field.type != FieldType::Angle && field.min < field.max &&
                         (number < field.min || number > field.max);
    // A game that states no step may still round what it sends.
    const double guess =
        held.asReal() == std::round(held.asReal())
            ? 1
            : std::max({0.005 * (field.max - field.min), 1e-3 * std::abs(number), 0.01});
    const double rounding =
        stated ? step : std::max({guess, step, facts.model.precision.stepOf(named, Viewer::Other)});
    return clamped ? HUGE_VAL
                   : field.threshold + (field.isReal() ? rounding + floatNoise(field, actual) : 0);
}

bool closeEnough(const Facts& facts, FieldRef field, Value held, Value actual, bool owned) {
    const double gap = gapOf(facts.fieldOf(field), held, actual);
    return gap == 0 || gap <= sendingSlack(facts, field, held, actual, owned);
}

bool haveSameParent(const Facts& facts, EntityView held, EntityView actual) {
    return !facts.states.hasParents() ||
           parentOf(facts.match, held) == parentOf(facts.match, actual);
}

bool isSentAlike(const Field& field, bool owned, bool sameParent) {
    return (field.visibility == Visibility::Everyone ||
            (owned && field.visibility != Visibility::Server)) &&
           (sameParent || !field.isReal());
}

bool isLeftOut(const Snapshot* sent, const EntityRow& row, bool fogCounts) {
    return sent != nullptr && row.age == 0 &&
           std::ranges::any_of(sent->entities, [&](const SnapshotEntry& entry) {
               return entry.entity == row.id && entry.coverage != Coverage::Sent &&
                      (fogCounts || entry.coverage != Coverage::Fog);
           });
}

bool inFog(const Snapshot* sent, EntityId entity) {
    return sent != nullptr && std::ranges::any_of(sent->entities, [&](const SnapshotEntry& entry) {
               return entry.entity == entity && entry.coverage == Coverage::Fog;
           });
}

Sentence WrongValue::text() const {
    const EntityName name{entity, kind};
    if (!slot) {
        return say(fogged ? "{} is in the client's view, though the server has taken it out"
                          : "{} is in the client's view, but not in the server's world",
                   name);
    }
    const FieldRef field{kind, *slot};
    return say("{} has {} = {} on the client, where the server has {}", name, field,
               FieldValue{field, held, actual}, FieldValue{field, actual, held});
}

std::vector<Citation> citeView(const Facts& facts, const ViewMoment& moment,
                               const WrongValue* wrong) {
    std::vector<Citation> evidence;
    if (wrong != nullptr) {
        evidence.push_back(facts.cite(facts.own, *moment.state, wrong->text()));
    }
    if (moment.hashesAgree == false) {
        evidence.push_back(
            facts.cite(facts.server, *moment.sent,
                       say("the view should hash to {:08x}", *moment.sent->viewHash)));
        evidence.push_back(facts.cite(facts.own, *moment.applied,
                                      say("the view hashes to {:08x}", *moment.applied->viewHash)));
    }
    return evidence;
}

/// What the client's earlier views have shown.
struct ReplicationErrors::History {
    Held<ReceivedState> previous;
    std::optional<SideId> previousSide;
    bool hashesTrusted = false;
    bool keepsOldValues = false; ///< In the view before.
    /// Old values have stayed with no loss or fault to account for it, so this game may delay
    /// changes without saying so.
    bool delays = false;
    std::set<std::pair<EntityId, std::size_t>> invented; ///< Those of the view before.
    std::set<FieldRef> followed;

    /// Views are bulky. Where every hash agrees, nothing was decoded wrongly, and only a loss or a
    /// reconnect can have left an old value behind.
    [[nodiscard]] bool provesSound(const Facts& facts, TimeRange second) const {
        const auto applied = facts.read<Snapshot>(facts.own, widened(second, 300ms, 10ms));
        if (applied.empty() || keepsOldValues ||
            facts.first<Connection>(facts.own, widened(second, 2s, 100ms))) {
            return false;
        }
        const auto sent = facts.read<Snapshot>(
            facts.server, TickRange{applied[0].tick, applied[applied.size() - 1].tick});
        const auto agrees = [](const Snapshot& one, const Snapshot& other) {
            return sameSnapshot(one, other) && isApplied(other) && one.viewHash &&
                   one.viewHash == other.viewHash;
        };
        return std::ranges::equal(sent, applied, agrees) &&
               facts.onClient(applied[0].time) < second.first;
    }
};

ReplicationErrors::ReplicationErrors(const Facts& facts) {
    if (!facts.own || !facts.server) {
        return;
    }
    auto& history = facts.memory<History>();
    followed = &history.followed;
    // A second at a time, so that one loss does not cost the reading of a whole window.
    const ClockMap& clock = facts.match.side(*facts.own).clock;
    for (TimeRange second = facts.window; second.first <= facts.window.last;
         second.first = second.last + 1us) {
        const Time next =
            std::chrono::floor<std::chrono::seconds>(clock.toSide(second.first) + 1ms) + 1s;
        second.last = std::clamp(clock.toMatch(next) - 1us, second.first, facts.window.last);
        if (history.provesSound(facts, second)) {
            history.hashesTrusted = true;
            history.previous.reset();
        } else {
            compareViews(facts, second, history);
        }
    }
}

void ReplicationErrors::compareViews(const Facts& facts, TimeRange second, History& history) {
    Held<ReceivedState>& previous = history.previous;
    if (!previous) {
        previous = facts.last<ReceivedState>(
            facts.own, TimeRange{second.first - kHorizon, second.first - 1us});
        history.previousSide = facts.own;
    }
    const auto hold = [&]<class R>(Selection<R> records) {
        const auto shared = std::make_shared<const Selection<R>>(std::move(records));
        held_.push_back(shared);
        return shared;
    };
    held_.push_back(previous);
    const auto& applied = *hold(facts.read<Snapshot>(facts.own, widened(second, 100ms, 100ms)));
    const auto states = hold(facts.read<ReceivedState>(facts.own, second));
    if (applied.empty() && states->empty()) {
        return;
    }
    const Tick newest =
        states->empty() ? applied[applied.size() - 1].tick : (*states)[states->size() - 1].tick;
    const Tick first = previous          ? previous->tick
                       : states->empty() ? applied[0].tick
                                         : (*states)[0].tick;
    const auto& sent = *hold(facts.read<Snapshot>(
        facts.server, TickRange{std::max(std::min(first, newest), newest - facts.ticksIn(kHorizon)),
                                std::max(first, newest)}));
    for (const Snapshot& each : applied) {
        if (states->empty() && isApplied(each) && second.contains(facts.onClient(each.time))) {
            judge(facts, momentOf(each, sent), history);
        }
    }
    for (const ReceivedState& state : *states) {
        // Of a snapshot in several parts, the part whose record lies nearest.
        const Snapshot* nearest = nullptr;
        const auto apart = [&](const Snapshot& each) {
            return std::max(each.order, state.order) - std::min(each.order, state.order);
        };
        for (const Snapshot& each : applied) {
            if (each.tick == state.tick && each.epoch == state.epoch && isApplied(each) &&
                (nearest == nullptr || apart(each) < apart(*nearest))) {
                nearest = &each;
            }
        }
        ViewMoment moment = nearest != nullptr ? momentOf(*nearest, sent) : ViewMoment();
        moment.state = &state;
        // Across a recorder's gap, the view before is not known.
        if (previous && history.previousSide == facts.own &&
            facts.recorded(facts.own, RecordKind::ReceivedState,
                           {facts.onClient(previous->time), facts.onClient(state.time)})) {
            moment.previous = previous.get();
            moment.lost = lastOf(sent, [&](const Snapshot& each) {
                return each.epoch == state.epoch && each.tick > previous->tick &&
                       each.tick < state.tick;
            });
        }
        judge(facts, std::move(moment), history);
        previous = Held<ReceivedState>(states, &state);
        history.previousSide = facts.own;
    }
}

void ReplicationErrors::judge(const Facts& facts, ViewMoment moment, History& history) {
    history.hashesTrusted = history.hashesTrusted || moment.hashesAgree == true;
    moment.hashesTrusted = history.hashesTrusted;
    if (moment.state != nullptr) {
        moment.wrong = ViewComparison(facts, moment).wrongValues();
    }
    if (moment.previous != nullptr && !history.hashesTrusted) {
        noteFollowed(facts, moment, history.followed);
    }
    history.keepsOldValues = std::ranges::any_of(
        moment.wrong, [](const WrongValue& each) { return each.kept && !each.fogged; });
    const auto before = std::exchange(history.invented, {});
    for (std::size_t index = 0; moment.hashesAgree != true && index < moment.wrong.size();
         ++index) {
        const WrongValue& each = moment.wrong[index];
        if (!each.slot) {
            continue;
        }
        if (each.kept ? before.contains({each.entity, *each.slot}) ||
                            (each.undone && !history.delays && moment.lost == nullptr)
                      : !each.lagging) {
            moment.invented = moment.invented.value_or(index);
            if (each.kept || (each.wasSeen && each.held != Value())) {
                history.invented.emplace(each.entity, *each.slot);
            }
        } else {
            history.delays = history.delays || (each.kept && moment.lost == nullptr);
        }
    }
    moments.push_back(std::move(moment));
}

} // namespace syncscope::recorder::diagnosis
