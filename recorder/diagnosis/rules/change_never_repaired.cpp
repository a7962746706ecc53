// change-never-repaired: a change was lost with its packet or never sent, and no later packet
// carries it.

#include "diagnosis/rules/view_occurrence.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether the server's world had already changed so in the snapshot that was lost.
bool lostWithPacket(const Facts& facts, const ViewMoment& moment, const WrongValue& wrong) {
    if (moment.lost == nullptr || !facts.states.at(moment.lost->tick).state) {
        return false;
    }
    if (wrong.fogged) {
        return inFog(moment.lost, wrong.entity);
    }
    const EntityView* then = facts.states.find(wrong.entity, moment.lost->tick);
    if (then == nullptr || (then->row->flags & EntityRow::kRemoved) != 0) {
        return !wrong.slot;
    }
    if (!wrong.slot || then->row->kind != wrong.kind) {
        return false;
    }
    // A value that was wrong before the loss has another cause.
    const Tick sampled =
        moment.previous->tick - facts.match.rows().find(*moment.previous, wrong.entity)->row->age;
    const EntityView* before = facts.states.find(wrong.entity, sampled);
    const FieldRef field{wrong.kind, *wrong.slot};
    return then->values[*wrong.slot] != wrong.held &&
           (before == nullptr || before->row->kind != wrong.kind ||
            closeEnough(facts, field, wrong.held, before->values[*wrong.slot]));
}

/// Whether the next view brings what this one lacks: the client is then a view behind.
bool comesNext(const Facts& facts, const ViewMoment& moment, const WrongValue& wrong) {
    const std::vector<ViewMoment>& moments = facts.once<ReplicationErrors>().moments;
    if (&moment == &moments.back() || (&moment + 1)->previous != moment.state) {
        return false;
    }
    const auto next = facts.match.rows().find(*(&moment + 1)->state, wrong.entity);
    return !wrong.slot ? !next
                       : next && next->row->kind == wrong.kind &&
                             closeEnough(facts, {wrong.kind, *wrong.slot},
                                         next->values[*wrong.slot], wrong.actual);
}

/// With no loss, it counts only in a field that the client had right, and that was meant to be
/// sent: the hashes say so, or else the client has followed it before.
std::optional<Occurrence> unsentChange(const Facts& facts, const ViewMoment& moment,
                                       const WrongValue& wrong) {
    const EntityView* before = facts.states.find(wrong.entity, moment.previous->tick);
    const FieldRef field{wrong.kind, wrong.slot.value_or(facts.slotsOf(wrong.kind).size())};
    const bool meant = moment.hashesTrusted
                           ? moment.provenWrong() && !wrong.undone &&
                                 std::ranges::all_of(moment.wrong, &WrongValue::kept) &&
                                 !comesNext(facts, moment, wrong)
                           : facts.once<ReplicationErrors>().followed->contains(field);
    if (!meant || wrong.fogged || before == nullptr || before->row->kind != wrong.kind ||
        (wrong.slot && (facts.fieldOf(field).visibility == Visibility::Team ||
                        !closeEnough(facts, field, wrong.held, before->values[*wrong.slot])))) {
        return std::nullopt;
    }
    Occurrence told = viewOccurrence(facts, moment, &wrong, Cause::ChangeNeverRepaired);
    told.text =
        say("{}. No lost snapshot held the change, so the server left it out, or the client "
            "did not apply it.",
            wrong.text());
    told.advice = "Send all that differs from a copy of what the client has acked, whichever tick "
                  "changed it, and let nothing write to that copy.";
    if (!moment.provenWrong()) {
        told.doubt = "The server may leave out this entity or field on purpose. View hashes, or "
                     "the snapshot's list of what it leaves out, would settle it.";
    }
    return told;
}

std::optional<Occurrence> staleOccurrence(const Facts& facts, const ViewMoment& moment,
                                          const WrongValue& wrong) {
    if (moment.rejoins()) {
        Occurrence told = viewOccurrence(facts, moment, &wrong, Cause::BadRejoin);
        told.text = say("after the reconnect, {}. It is left over from the connection before.",
                        wrong.text());
        return told;
    }
    if (!lostWithPacket(facts, moment, wrong)) {
        return unsentChange(facts, moment, wrong);
    }
    Occurrence told = viewOccurrence(facts, moment, &wrong, Cause::ChangeNeverRepaired);
    told.text = say("{}. The change was lost with the snapshot of tick {}, and those after "
                    "it did not repeat it.",
                    wrong.text(), moment.lost->tick.value);
    told.evidence.push_back(facts.cite(
        facts.server, *moment.lost,
        say("the snapshot of tick {} is sent, and never applied", moment.lost->tick.value)));
    return told;
}

/// An entity that was born since the client's last view, and is not in this one. With no loss, it
/// is blamed only if nothing else can have spoiled the hash.
std::optional<Occurrence> missedSpawn(const Facts& facts, const ViewMoment& moment) {
    if (moment.previous == nullptr || !moment.provenWrong() ||
        (moment.lost == nullptr &&
         (!moment.wrong.empty() || moment.rejoins() || moment.sent->parts > 1 ||
          !facts.states.at(moment.previous->tick).state))) {
        return std::nullopt;
    }
    const Tick born = moment.lost != nullptr ? moment.lost->tick : moment.state->tick;
    for (const EntityView& entity : facts.states.at(born).sorted) {
        const EntityId id = entity.row->id;
        if (facts.states.find(id, moment.previous->tick) == nullptr &&
            facts.states.find(id, moment.state->tick) != nullptr &&
            !facts.match.rows().find(*moment.state, id) &&
            std::ranges::count(moment.sent->entities, id, &SnapshotEntry::entity) == 0) {
            Occurrence told = viewOccurrence(facts, moment, nullptr, Cause::ChangeNeverRepaired);
            told.entity = id;
            told.text = say("the client lacks {}. ", EntityName{id, entity.row->kind}) +
                        (moment.lost != nullptr
                             ? say("Its spawn was lost with the snapshot of tick {}, and those "
                                   "after it did not repeat it.",
                                   born.value)
                             : "No snapshot was lost, so the server left its spawn out, or the "
                               "client did not apply it.");
            return told;
        }
    }
    return std::nullopt;
}

bool outlastsRepair(const Facts& facts, const ViewMoment& moment, const Occurrence& stale) {
    const Tick since = stale.ticks.first;
    if (moment.sent != nullptr && moment.sent->baseline && stale.doubt.empty()) {
        return *moment.sent->baseline - since >= facts.ticksIn(kRepairTime + facts.roundTrip());
    }
    return moment.state->tick - since >= facts.ticksIn(kRepairTimeUnheard + 4 * facts.roundTrip());
}

/// Follows old values from one view to the next.
class StaleValues {
public:
    /// Returns true if they account for a differing hash.
    bool follow(const Facts& facts, const ViewMoment& moment, Occurrences& found);
    /// A new row that was decoded against a ghost proves that ghost.
    void confirmGhosts(const ViewMoment& moment, Occurrences& found);

private:
    struct Stale {
        Occurrence told;
        std::size_t views = 0;
        bool overdue = false;
        bool reported = false;
        std::optional<std::uint16_t> foggedKind;
    };

    void learnFog(const ViewMoment& moment);

    std::map<std::pair<EntityId, std::optional<std::size_t>>, Stale> stale_;
    /// A game may drop what fog hides, or keep it as last seen. These kinds were seen to do each.
    std::set<std::uint16_t> droppedInFog_;
    std::set<std::uint16_t> keptInFog_;
};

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

void StaleValues::confirmGhosts(const ViewMoment& moment, Occurrences& found) {
    for (const WrongValue& each : moment.wrong) {
        const auto ghost = each.slot && !each.kept && !each.lagging
                               ? stale_.find({each.entity, std::nullopt})
                               : stale_.end();
        if (ghost != stale_.end() && !std::exchange(ghost->second.reported, true)) {
            ghost->second.told.certainty = Certainty::Firm;
            ghost->second.told.continues = false;
            found.push_back(ghost->second.told);
        }
    }
}

bool StaleValues::follow(const Facts& facts, const ViewMoment& moment, Occurrences& found) {
    learnFog(moment);
    decltype(stale_) still;
    for (const WrongValue& each : moment.wrong) {
        if (!each.kept || (each.fogged && keptInFog_.contains(each.kind))) {
            continue;
        }
        const std::pair key(each.entity, each.slot);
        if (auto known = moment.rejoins() ? decltype(stale_)::node_type() : stale_.extract(key)) {
            still.insert(std::move(known));
        } else if (auto told = staleOccurrence(facts, moment, each)) {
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
        const bool firm =
            ++stale.views >= kRepairViews && outlastsRepair(facts, moment, stale.told);
        const bool mayStay = stale.foggedKind && !droppedInFog_.contains(*stale.foggedKind);
        const bool proven = stale.reported || moment.provenWrong() ||
                            (!mayStay && (firm || (ghostOfLastEpoch && stale.views >= 2)));
        // A resend seldom takes even this long, but the value may change again before it is
        // certain.
        const bool overdue = !proven && !mayStay && stale.told.doubt.empty() &&
                             stale.views >= 2 * kRepairViews &&
                             facts.spanOf({stale.told.ticks.first, moment.state->tick}) >=
                                 kRepairTime + 3 * facts.roundTrip() &&
                             !std::exchange(stale.overdue, true);
        stale.told.ticks.last = moment.state->tick;
        stale.told.certainty = proven    ? Certainty::Firm
                               : overdue ? Certainty::Clear
                                         : Certainty::Hint;
        stale.told.continues = stale.reported || (proven ? stale.overdue : !overdue);
        stale.reported = proven;
        if (proven || stale.told.doubt.empty()) {
            found.push_back(stale.told);
        }
    }
    if (!stale_.empty()) {
        return true;
    }
    auto spawn = missedSpawn(facts, moment);
    if (spawn) {
        found.push_back(*spawn);
    }
    return spawn.has_value();
}

void findUnrepairedChanges(const Facts& facts, Occurrences& found) {
    auto& stale = facts.memory<StaleValues>();
    for (const ViewMoment& moment : facts.once<ReplicationErrors>().moments) {
        stale.confirmGhosts(moment, found);
        moment.accountedFor = !moment.isMisdecoded() && stale.follow(facts, moment, found);
    }
}

} // namespace

Rule changeNeverRepairedRule() {
    using enum Cause;
    return {.cause = ChangeNeverRepaired,
            .name = "change-never-repaired",
            .causeClass = CauseClass::Bug,
            .fix = "Take deltas against the last acked state rather than the last sent, or resend "
                   "a change until it is acked.",
            .needs = {{SideRole::Client, RecordKind::ReceivedState},
                      {SideRole::Server, RecordKind::ServerState}},
            .leadsTo = {BaselineMismatch, CorrectionSkipped, StateNotRestored, RulesDiverge,
                        TeleportBlended, Unexplained},
            .pause = kLongPause,
            .scan = findUnrepairedChanges};
}

} // namespace syncscope::recorder::diagnosis
