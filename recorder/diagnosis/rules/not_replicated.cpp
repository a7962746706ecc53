// not-replicated: "the enemy was invisible or stale". Fog and low rates leave entities out all the
// time, so they count only where it mattered: at a player's mark, or when that entity struck them.
// A byte budget that starves an entity always counts.

#include "diagnosis/facts/traffic.hpp"
#include "diagnosis/rules/rule.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

std::optional<Coverage> omissionOf(const Snapshot& snapshot, EntityId entity) {
    const auto found = std::ranges::find(snapshot.entities, entity, &SnapshotEntry::entity);
    const bool left = found != snapshot.entities.end() && found->coverage != Coverage::Sent &&
                      found->coverage != Coverage::Threshold;
    return left ? std::optional(found->coverage) : std::nullopt;
}

/// The unbroken run of snapshots, around one of them, that leave an entity out for one reason.
struct Omission {
    EntityId entity;
    Coverage reason = Coverage::Fog;
    const Snapshot* first = nullptr;
    const Snapshot* last = nullptr;
};

Omission omissionAround(const Selection<Snapshot>& sent, const Snapshot& snapshot,
                        EntityId entity) {
    Omission omission{entity, *omissionOf(snapshot, entity), &snapshot, &snapshot};
    const auto alike = [&](const Snapshot* each) {
        return omissionOf(*each, entity) == omission.reason;
    };
    // Only one part of a snapshot need list what the whole leaves out.
    for (const Snapshot* each = &snapshot;
         each != &sent[0] &&
         (alike(each - 1) || ((each - 1)->parts > 1 && !omissionOf(*(each - 1), entity)));
         --each) {
        omission.first = alike(each - 1) ? each - 1 : omission.first;
    }
    while (omission.last != &sent[sent.size() - 1] && alike(omission.last + 1)) {
        ++omission.last;
    }
    return omission;
}

void reportOmission(const Facts& facts, const Omission& omission, MatchTime time,
                    std::string_view when, double impact, Occurrences& found) {
    const EntityView* entity = facts.states.find(omission.entity, omission.last->tick);
    const Micros length =
        facts.spanOf(static_cast<double>(omission.last->tick - omission.first->tick + 1));
    const char* why = omission.reason == Coverage::Fog    ? "invisible: fog hid it"
                      : omission.reason == Coverage::Rate ? "stale: its low rate left it out"
                                                          : "stale: the byte budget left it out";
    const EntityName name{omission.entity,
                          entity != nullptr ? entity->row->kind : std::uint16_t{UINT16_MAX}};
    found.push_back({.cause = Cause::NotReplicated,
                     .ticks = {omission.first->tick, omission.last->tick},
                     .time = time,
                     .entity = omission.entity,
                     .size = toMillis(length),
                     .unit = "ms",
                     .impact = impact,
                     .text = say("{}{} was {} for {} or more.", when, name, why, length),
                     .evidence = {facts.cite(facts.server, *omission.first,
                                             say("the snapshot of tick {} leaves {} out",
                                                 omission.first->tick.value, name))},
                     .advice = omission.reason == Coverage::Budget && rateLimitAt(facts, time)
                                   ? "The link's rate limit set the budget. Make the state "
                                     "smaller, or raise this entity's priority."
                                   : ""});
}

/// Of what was left out in the two seconds before a mark, the entity nearest to the player.
void checkMark(const Facts& facts, MatchTime time, Occurrences& found) {
    const auto sent = facts.read<Snapshot>(facts.server, TimeRange{time - 5s, time + 1s});
    const std::vector<EntityId>& own = facts.self.driven;
    std::optional<Omission> nearest;
    double least = HUGE_VAL;
    for (const Snapshot& snapshot : sent) {
        const auto player =
            own.empty() ? std::nullopt : facts.states.position(own.front(), snapshot.tick);
        for (const SnapshotEntry& entry :
             TimeRange{time - 2s, time}.contains(facts.onServer(snapshot.time))
                 ? snapshot.entities
                 : std::span<const SnapshotEntry>()) {
            const auto place = facts.states.position(entry.entity, snapshot.tick);
            const double apart =
                player && place ? distance(*player, *place) : std::numeric_limits<double>::max();
            if (apart >= least || !omissionOf(snapshot, entry.entity)) {
                continue;
            }
            const Omission omission = omissionAround(sent, snapshot, entry.entity);
            if (omission.last->tick - omission.first->tick + 1 >= facts.ticksIn(kStaleEnough)) {
                least = apart;
                nearest = omission;
            }
        }
    }
    if (nearest) {
        reportOmission(facts, *nearest, time, "at the player's mark, ", 1, found);
    }
}

void checkAttackers(const Facts& facts, const Selection<Snapshot>& sent, EntityId own,
                    Occurrences& found) {
    std::set<EntityId> reported;
    for (const Influence& blow : facts.influencesOn(own, facts.window)) {
        if (blow.source == kNoEntity || reported.contains(blow.source) ||
            !facts.judgesOnServer(blow.time)) {
            continue;
        }
        const Snapshot* snapshot =
            lastOf(sent, [&](const Snapshot& each) { return each.tick < blow.tick; });
        if (snapshot == nullptr || !omissionOf(*snapshot, blow.source)) {
            continue;
        }
        const Omission omission = omissionAround(sent, *snapshot, blow.source);
        if (blow.tick - omission.first->tick >= facts.ticksIn(kStaleEnough)) {
            reported.insert(blow.source);
            reportOmission(facts, omission, facts.onServer(blow.time),
                           "when it struck the player, ", 0.5, found);
        }
    }
}

void checkBudget(const Facts& facts, const Selection<Snapshot>& sent, Occurrences& found) {
    // Any run that is long enough holds one of the snapshots that are looked at.
    std::map<EntityId, Tick> reportedUntil;
    std::optional<Tick> looked;
    for (const Snapshot& snapshot : sent) {
        if ((looked && snapshot.tick != looked &&
             snapshot.tick - *looked < facts.ticksIn(kStaleEnough / 2)) ||
            !facts.judgesOnServer(snapshot.time)) {
            continue;
        }
        looked = snapshot.tick;
        for (const SnapshotEntry& entry : snapshot.entities) {
            if (entry.coverage != Coverage::Budget || !omissionOf(snapshot, entry.entity) ||
                (reportedUntil.contains(entry.entity) &&
                 reportedUntil[entry.entity] >= snapshot.tick)) {
                continue;
            }
            const Omission omission = omissionAround(sent, snapshot, entry.entity);
            reportedUntil[entry.entity] = omission.last->tick;
            if (omission.last->tick - omission.first->tick + 1 >= facts.ticksIn(kStaleEnough)) {
                reportOmission(facts, omission, facts.onServer(snapshot.time), "", 0.2, found);
            }
        }
    }
}

void findUnreplicated(const Facts& facts, Occurrences& found) {
    const auto sent = facts.read<Snapshot>(facts.server, facts.around(2s, 1s));
    if (sent.empty()) {
        return;
    }
    for (const EntityId own : facts.self.driven) {
        checkAttackers(facts, sent, own, found);
    }
    checkBudget(facts, sent, found);
    // Both sides may have the same mark.
    const auto side =
        facts.read<Mark>(facts.own, facts.around(1s, 1s)).empty() ? facts.server : facts.own;
    for (const Mark& mark : facts.read<Mark>(side, facts.window)) {
        if (mark.source != MarkSource::Correction && mark.source != MarkSource::Server) {
            checkMark(facts, facts.match.side(*side).clock.toMatch(mark.time), found);
        }
    }
}

} // namespace

Rule notReplicatedRule() {
    return {.cause = Cause::NotReplicated,
            .name = "not-replicated",
            .causeClass = CauseClass::Expected,
            .fix =
                "Widen the interest rule, or raise the entity's rate, priority or the byte budget.",
            .needs = {{SideRole::Server, RecordKind::Snapshot}},
            .scan = findUnreplicated};
}

} // namespace syncscope::recorder::diagnosis
