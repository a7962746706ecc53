#include "analysis/causes/view_watch.hpp"

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

/// One fault can spoil a whole view, and a few of its values tell as much as all.
constexpr std::size_t kMostWrongValues = 64;

class ViewComparison {
public:
    ViewComparison(const Inquiry& inquiry, const ViewMoment& moment, std::span<const EntityId> own)
        : inquiry_(inquiry), moment_(moment), own_(own),
          now_(inquiry.worlds.at(moment.state->tick)) {}

    std::vector<WrongValue> wrongValues() && {
        inquiry_.match.rows().forEach(*moment_.state, [&](EntityView held) {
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
        const Worlds::World& world =
            sampled == moment_.state->tick ? now_ : inquiry_.worlds.at(sampled);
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
        const std::vector<Slot>& slots = inquiry_.match.rows().slotsOfKind(row.kind);
        const bool owned = std::ranges::count(own_, row.id) > 0;
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            const Value value = held.values[slot];
            if (value == actual->values[slot]) {
                continue;
            }
            const Field& field = slots[slot].field;
            const bool visible = field.visibility == Visibility::Everyone ||
                                 (owned && field.visibility != Visibility::Server);
            if (visible && !closeEnough(field, value, actual->values[slot]) && !leftOut(row)) {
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
        const Tick oldest = sampled - inquiry_.ticksIn(1s);
        for (Tick tick = sampled + 2; !wrong.kept && !wrong.lagging && tick >= oldest;
             tick = tick - 1) {
            const EntityView* then = inquiry_.worlds.find(row.id, tick);
            wrong.lagging =
                then != nullptr && then->row->kind == row.kind &&
                (!wrong.slot ||
                 closeEnough(inquiry_.match.rows().slotsOfKind(row.kind)[*wrong.slot].field,
                             wrong.held, then->values[*wrong.slot]));
        }
        wrong_.push_back(wrong);
    }

    [[nodiscard]] std::optional<EntityView> before(const EntityRow& row) const {
        const auto found = moment_.previous != nullptr
                               ? inquiry_.match.rows().find(*moment_.previous, row.id)
                               : std::nullopt;
        return found && found->row->kind == row.kind ? found : std::nullopt;
    }

    /// Whether the delta's baseline, older than the client's last view, had the same in a slot.
    [[nodiscard]] bool asAtBaseline(EntityView actual, std::size_t slot) const {
        const auto baseline = moment_.sent != nullptr ? moment_.sent->baseline : std::nullopt;
        const EntityView* then =
            baseline && moment_.previous != nullptr && baseline < moment_.previous->tick
                ? inquiry_.worlds.find(actual.row->id, *baseline)
                : nullptr;
        const EntityView* since = then != nullptr
                                      ? inquiry_.worlds.find(actual.row->id, moment_.previous->tick)
                                      : nullptr;
        if (since == nullptr || then->row->kind != actual.row->kind ||
            since->row->kind != actual.row->kind) {
            return false;
        }
        const Field& field = inquiry_.match.rows().slotsOfKind(actual.row->kind)[slot].field;
        return closeEnough(field, then->values[slot], actual.values[slot]) &&
               !closeEnough(field, since->values[slot], actual.values[slot]);
    }

    /// Whether the server says that it did not bring the entity up to date.
    [[nodiscard]] bool leftOut(const EntityRow& row) const {
        return moment_.sent != nullptr && row.age == 0 &&
               std::ranges::any_of(moment_.sent->entities, [&](const SnapshotEntry& entry) {
                   return entry.entity == row.id && entry.coverage != Coverage::Sent &&
                          !(entry.coverage == Coverage::Fog && moment_.provenWrong());
               });
    }

    const Inquiry& inquiry_;
    const ViewMoment& moment_;
    std::span<const EntityId> own_;
    const Worlds::World& now_;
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

} // namespace

bool closeEnough(const Field& field, Value held, Value actual) {
    const double number = field.number(actual);
    const bool clamped = field.type != FieldType::Angle && field.min < field.max &&
                         (number < field.min || number > field.max);
    // A game that states no step may still round what it sends.
    const double rounding =
        field.step > 0 ? field.step
                       : std::max({0.005 * (field.max - field.min), 1e-3 * std::abs(number), 0.01});
    return clamped ||
           gapOf(field, held, actual) <=
               field.threshold + (field.isReal() ? rounding + floatNoise(field, actual) : 0);
}

bool inFog(const Snapshot* sent, EntityId entity) {
    return sent != nullptr && std::ranges::any_of(sent->entities, [&](const SnapshotEntry& entry) {
               return entry.entity == entity && entry.coverage == Coverage::Fog;
           });
}

std::string WrongValue::text(const Inquiry& inquiry) const {
    if (fogged) {
        return inquiry.entityName(entity, kind) +
               " is in the client's view, though the server has taken it out";
    }
    if (!slot) {
        return inquiry.entityName(entity, kind) +
               " is in the client's view, but not in the server's world";
    }
    const Slot& named = inquiry.match.rows().slotsOfKind(kind)[*slot];
    return fmt::format("{} has {} = {} on the client, where the server has {}",
                       inquiry.entityName(entity, kind), named.name, valueText(named.field, held),
                       valueText(named.field, actual));
}

Occurrence viewOccurrence(const Inquiry& inquiry, const ViewMoment& moment, const WrongValue* wrong,
                          Cause cause) {
    const Tick tick = moment.state != nullptr ? moment.state->tick : moment.applied->tick;
    Occurrence told{.cause = cause,
                    .ticks = {tick, tick},
                    .time = inquiry.onClient(moment.state != nullptr ? moment.state->time
                                                                     : moment.applied->time)};
    if (wrong != nullptr) {
        told.entity = wrong->entity;
        told.evidence.push_back(inquiry.cite(inquiry.own, *moment.state, wrong->text(inquiry)));
    }
    if (wrong != nullptr && wrong->slot) {
        const Field& field = inquiry.match.rows().slotsOfKind(wrong->kind)[*wrong->slot].field;
        told.size = gapOf(field, wrong->held, wrong->actual);
        told.unit = field.unit;
    }
    if (moment.hashesAgree == false) {
        told.evidence.push_back(
            inquiry.cite(inquiry.server, *moment.sent,
                         fmt::format("the view should hash to {:08x}", *moment.sent->viewHash)));
        told.evidence.push_back(
            inquiry.cite(inquiry.own, *moment.applied,
                         fmt::format("the view hashes to {:08x}", *moment.applied->viewHash)));
    }
    return told;
}

/// Views are bulky. Where every hash agrees, nothing was decoded wrongly, and only a loss or a
/// reconnect can have left an old value behind.
bool ViewWatch::provenSound(const Inquiry& inquiry) const {
    const auto applied = inquiry.read<Snapshot>(inquiry.own, inquiry.around(300ms, 10ms));
    if (applied.empty() || !stale_.empty() ||
        !inquiry.read<Connection>(inquiry.own, inquiry.around(2s, 100ms)).empty()) {
        return false;
    }
    const auto sent = inquiry.read<Snapshot>(
        inquiry.server, TickRange{applied[0].tick, applied[applied.size() - 1].tick});
    const auto agrees = [](const Snapshot& one, const Snapshot& other) {
        return sameSnapshot(one, other) && isApplied(other) && one.viewHash &&
               one.viewHash == other.viewHash;
    };
    return std::ranges::equal(sent, applied, agrees) &&
           inquiry.onClient(applied[0].time) < inquiry.window.first;
}

void ViewWatch::scan(const Inquiry& inquiry, Ledger& ledger) {
    if (!inquiry.own || !inquiry.server) {
        return;
    }
    // A second at a time, so that one loss does not cost the reading of a whole window.
    const Side& side = inquiry.match.side(*inquiry.own);
    Inquiry second = inquiry;
    for (MatchTime start = inquiry.window.first; start <= inquiry.window.last;
         start = second.window.last + 1us) {
        const Time next =
            std::chrono::floor<std::chrono::seconds>(side.clock.toSide(start) + 1ms) + 1s;
        second.window = {start,
                         std::clamp(side.clock.toMatch(next) - 1us, start, inquiry.window.last)};
        if (provenSound(second)) {
            hashesTrusted_ = true;
            previous_.reset();
        } else {
            compareViews(second, ledger);
        }
    }
}

void ViewWatch::compareViews(const Inquiry& inquiry, Ledger& ledger) {
    if (!previous_) {
        previous_ = inquiry.match.last<ReceivedState>(
            *inquiry.own, TimeRange{inquiry.window.first - kHorizon, inquiry.window.first - 1us});
        previousSide_ = inquiry.own;
    }
    const auto applied = inquiry.read<Snapshot>(inquiry.own, inquiry.around(100ms, 100ms));
    const auto states = std::make_shared<Selection<ReceivedState>>(
        inquiry.read<ReceivedState>(inquiry.own, inquiry.window));
    if (applied.empty() && states->empty()) {
        return;
    }
    const Tick newest =
        states->empty() ? applied[applied.size() - 1].tick : (*states)[states->size() - 1].tick;
    const Tick first = previous_         ? previous_->tick
                       : states->empty() ? applied[0].tick
                                         : (*states)[0].tick;
    const auto sent = inquiry.read<Snapshot>(
        inquiry.server,
        TickRange{std::max(std::min(first, newest), newest - inquiry.ticksIn(kHorizon)),
                  std::max(first, newest)});
    if (states->empty()) {
        for (const Snapshot& each : applied) {
            if (isApplied(each) && inquiry.judgesOnClient(each.time)) {
                judge(inquiry, momentOf(each, sent), ledger);
            }
        }
    }

    own_ = controlledBy(inquiry.match, inquiry.client,
                        inquiry.window.first + (inquiry.window.last - inquiry.window.first) / 2);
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
        const Side& side = inquiry.match.side(*inquiry.own);
        const bool unbroken =
            previous_ && previousSide_ == inquiry.own &&
            inquiry.recorded(inquiry.own, RecordKind::ReceivedState,
                             {side.clock.toMatch(previous_->time), side.clock.toMatch(state.time)});
        moment.previous = unbroken ? previous_.get() : nullptr;
        if (unbroken) {
            moment.lost = lastOf(sent, [&](const Snapshot& each) {
                return each.epoch == state.epoch && each.tick > previous_->tick &&
                       each.tick < state.tick;
            });
        }
        judge(inquiry, moment, ledger);
        previous_ = Held<ReceivedState>(states, &state);
        previousSide_ = inquiry.own;
    }
}

void ViewWatch::judge(const Inquiry& inquiry, ViewMoment moment, Ledger& ledger) {
    hashesTrusted_ = hashesTrusted_ || moment.hashesAgree == true;
    moment.hashesTrusted = hashesTrusted_;
    const auto wrong = moment.state != nullptr ? ViewComparison(inquiry, moment, own_).wrongValues()
                                               : std::vector<WrongValue>();
    stale_.confirmGhosts(inquiry, wrong, ledger);
    if (invented_.follow(inquiry, moment, wrong, ledger) ||
        stale_.follow(inquiry, moment, wrong, ledger) || !moment.provenWrong()) {
        return;
    }
    Occurrence told = viewOccurrence(inquiry, moment, wrong.empty() ? nullptr : &wrong.front(),
                                     Cause::BaselineMismatch);
    told.text = "the client decoded another view than the server sent: " +
                (wrong.empty() ? "their hashes differ" : wrong.front().text(inquiry)) + ".";
    ledger.add(inquiry, std::move(told));
}

} // namespace syncscope::recorder::causes
