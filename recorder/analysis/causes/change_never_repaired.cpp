// change-never-repaired: a change was lost with its packet, and no later one carries it.

#include "analysis/causes/view_watch.hpp"

namespace syncscope::recorder::causes {
namespace {

/// With no hash to prove it, an old value must outlast any resend: this long, and for several
/// views, after the server has heard from the client again.
constexpr Micros kRepairTime = 1s;
constexpr Micros kRepairTimeUnheard = 3s;
constexpr std::size_t kRepairViews = 5;

/// Whether the server's world had already changed so in the snapshot that was lost.
bool lostWithPacket(const Inquiry& inquiry, const ViewMoment& moment, const WrongValue& wrong) {
    if (moment.lost == nullptr || !inquiry.worlds.at(moment.lost->tick).state) {
        return false;
    }
    if (wrong.fogged) {
        return inFog(moment.lost, wrong.entity);
    }
    const EntityView* then = inquiry.worlds.find(wrong.entity, moment.lost->tick);
    if (then == nullptr || (then->row->flags & EntityRow::kRemoved) != 0) {
        return !wrong.slot;
    }
    if (!wrong.slot || then->row->kind != wrong.kind) {
        return false;
    }
    // A value that was wrong before the loss has another cause.
    const Tick sampled =
        moment.previous->tick - inquiry.match.rows().find(*moment.previous, wrong.entity)->row->age;
    const EntityView* before = inquiry.worlds.find(wrong.entity, sampled);
    const Field& field = inquiry.match.rows().slotsOfKind(wrong.kind)[*wrong.slot].field;
    return then->values[*wrong.slot] != wrong.held &&
           (before == nullptr || before->row->kind != wrong.kind ||
            closeEnough(field, wrong.held, before->values[*wrong.slot]));
}

std::optional<Occurrence> staleOccurrence(const Inquiry& inquiry, const ViewMoment& moment,
                                          const WrongValue& wrong) {
    if (moment.rejoins()) {
        Occurrence told = viewOccurrence(inquiry, moment, &wrong, Cause::BadRejoin);
        told.text =
            fmt::format("after the reconnect, {}. It is left over from the connection before.",
                        wrong.text(inquiry));
        return told;
    }
    if (!lostWithPacket(inquiry, moment, wrong)) {
        return std::nullopt;
    }
    Occurrence told = viewOccurrence(inquiry, moment, &wrong, Cause::ChangeNeverRepaired);
    told.text = fmt::format("{}. The change was lost with the snapshot of tick {}, and those after "
                            "it did not repeat it.",
                            wrong.text(inquiry), moment.lost->tick.value);
    told.evidence.push_back(
        inquiry.cite(inquiry.server, *moment.lost,
                     fmt::format("the snapshot of tick {} is sent, and never applied",
                                 moment.lost->tick.value)));
    return told;
}

/// An entity that was born in a lost snapshot, and has not reached the client since.
std::optional<Occurrence> lostSpawn(const Inquiry& inquiry, const ViewMoment& moment) {
    if (moment.lost == nullptr || !moment.provenWrong()) {
        return std::nullopt;
    }
    for (const EntityView& entity : inquiry.worlds.at(moment.lost->tick).sorted) {
        const EntityId id = entity.row->id;
        if (inquiry.worlds.find(id, moment.previous->tick) == nullptr &&
            inquiry.worlds.find(id, moment.state->tick) != nullptr &&
            !inquiry.match.rows().find(*moment.state, id) &&
            std::ranges::count(moment.sent->entities, id, &SnapshotEntry::entity) == 0) {
            Occurrence told = viewOccurrence(inquiry, moment, nullptr, Cause::ChangeNeverRepaired);
            told.entity = id;
            told.text =
                fmt::format("the client lacks {}. Its spawn was lost with the snapshot of tick {}, "
                            "and those after it did not repeat it.",
                            inquiry.entityName(id, entity.row->kind), moment.lost->tick.value);
            return told;
        }
    }
    return std::nullopt;
}

bool outlastsRepair(const Inquiry& inquiry, const ViewMoment& moment, Tick since) {
    if (moment.sent != nullptr && moment.sent->baseline) {
        return *moment.sent->baseline - since >= inquiry.ticksIn(kRepairTime + inquiry.roundTrip());
    }
    return moment.state->tick - since >=
           inquiry.ticksIn(kRepairTimeUnheard + 4 * inquiry.roundTrip());
}

} // namespace

void StaleValues::learnFog(const ViewMoment& moment) {
    if (moment.previous == nullptr || moment.state == nullptr || moment.rejoins()) {
        return;
    }
    for (const EntityRow& row : moment.previous->rows) {
        if (!droppedInFog_.contains(row.kind) && inFog(moment.sent, row.id) &&
            std::ranges::count(moment.state->rows, row.id, &EntityRow::id) == 0) {
            droppedInFog_.insert(row.kind);
        }
    }
}

void StaleValues::confirmGhosts(const Inquiry& inquiry, const std::vector<WrongValue>& wrong,
                                Ledger& ledger) {
    for (const WrongValue& each : wrong) {
        const auto ghost = each.slot && !each.kept && !each.lagging
                               ? stale_.find({each.entity, std::nullopt})
                               : stale_.end();
        if (ghost != stale_.end() && !std::exchange(ghost->second.reported, true)) {
            ghost->second.told.certainty = Certainty::Firm;
            ghost->second.told.continues = false;
            ledger.add(inquiry, ghost->second.told);
        }
    }
}

bool StaleValues::follow(const Inquiry& inquiry, const ViewMoment& moment,
                         const std::vector<WrongValue>& wrong, Ledger& ledger) {
    learnFog(moment);
    decltype(stale_) still;
    for (const WrongValue& each : wrong) {
        if (!each.kept || (each.fogged && keptInFog_.contains(each.kind))) {
            continue;
        }
        const std::pair key(each.entity, each.slot);
        if (auto known = moment.rejoins() ? decltype(stale_)::node_type() : stale_.extract(key)) {
            still.insert(std::move(known));
        } else if (auto told = staleOccurrence(inquiry, moment, each)) {
            still.emplace(
                key, Stale{.told = std::move(*told),
                           .foggedKind = each.fogged ? std::optional(each.kind) : std::nullopt});
        } else if (each.fogged) {
            keptInFog_.insert(each.kind);
        }
    }
    stale_ = std::move(still);

    for (auto& [key, stale] : stale_) {
        const bool ghostOfLastEpoch = stale.told.cause == Cause::BadRejoin && !key.second;
        const bool firm = ++stale.views >= kRepairViews &&
                          outlastsRepair(inquiry, moment, stale.told.ticks.first);
        const bool mayStay = stale.foggedKind && !droppedInFog_.contains(*stale.foggedKind);
        const bool proven = stale.reported || moment.provenWrong() ||
                            (!mayStay && (firm || (ghostOfLastEpoch && stale.views >= 2)));
        stale.told.ticks.last = moment.state->tick;
        stale.told.certainty = proven ? Certainty::Firm : Certainty::Hint;
        stale.told.continues = stale.reported || !proven;
        stale.reported = proven;
        ledger.add(inquiry, stale.told);
    }
    if (!stale_.empty()) {
        return true;
    }
    auto spawn = lostSpawn(inquiry, moment);
    if (spawn) {
        ledger.add(inquiry, *spawn);
    }
    return spawn.has_value();
}

} // namespace syncscope::recorder::causes
