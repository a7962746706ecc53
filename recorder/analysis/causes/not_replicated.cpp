// not-replicated: "the enemy was invisible or stale". Fog and low rates leave entities out all the
// time, so they count only where it mattered: at a player's mark, or when that entity struck them.
// A byte budget that starves an entity always counts.

#include "analysis/causes/detectors.hpp"

#include <set>

namespace syncscope::recorder::causes {
namespace {

constexpr Micros kStaleEnough = 400ms;

std::optional<Coverage> omissionOf(const Snapshot& snapshot, EntityId entity) {
    const auto found = std::ranges::find(snapshot.entities, entity, &SnapshotEntry::entity);
    const bool left = found != snapshot.entities.end() && found->coverage != Coverage::Sent &&
                      found->coverage != Coverage::Threshold;
    return left ? std::optional(found->coverage) : std::nullopt;
}

/// The unbroken run of snapshots, around one of them, that leave an entity out.
struct Omission {
    EntityId entity;
    Coverage reason = Coverage::Fog;
    const Snapshot* first = nullptr;
    const Snapshot* last = nullptr;
};

Omission omissionAround(const Selection<Snapshot>& sent, const Snapshot& snapshot,
                        EntityId entity) {
    Omission omission{entity, *omissionOf(snapshot, entity), &snapshot, &snapshot};
    // Only one part of a snapshot need list what the whole leaves out.
    for (const Snapshot* each = &snapshot;
         each != &sent[0] && (omissionOf(*(each - 1), entity) || (each - 1)->parts > 1); --each) {
        omission.first = omissionOf(*(each - 1), entity) ? each - 1 : omission.first;
    }
    while (omission.last != &sent[sent.size() - 1] && omissionOf(*(omission.last + 1), entity)) {
        ++omission.last;
    }
    return omission;
}

void reportOmission(const Inquiry& inquiry, const Omission& omission, MatchTime time,
                    std::string_view when, double impact, Ledger& ledger) {
    const EntityView* entity = inquiry.worlds.find(omission.entity, omission.last->tick);
    const Micros length =
        inquiry.spanOf(static_cast<double>(omission.last->tick - omission.first->tick + 1));
    const char* why = omission.reason == Coverage::Fog    ? "invisible: fog hid it"
                      : omission.reason == Coverage::Rate ? "stale: its low rate left it out"
                                                          : "stale: the byte budget left it out";
    const std::string name =
        inquiry.entityName(omission.entity, entity != nullptr ? entity->row->kind : UINT16_MAX);
    ledger.add(
        inquiry,
        {.cause = Cause::NotReplicated,
         .ticks = {omission.first->tick, omission.last->tick},
         .time = time,
         .entity = omission.entity,
         .size = toMillis(length),
         .unit = "ms",
         .impact = impact,
         .text = fmt::format("{}{} was {} for {} or more.", when, name, why, spanText(length)),
         .evidence = {inquiry.cite(inquiry.server, *omission.first,
                                   fmt::format("the snapshot of tick {} leaves {} out",
                                               omission.first->tick.value, name))}});
}

/// Of what was left out in the two seconds before a mark, the entity nearest to the player.
void checkMark(const Inquiry& inquiry, MatchTime time, Ledger& ledger) {
    const auto sent = inquiry.read<Snapshot>(inquiry.server, TimeRange{time - 5s, time + 1s});
    const std::vector<EntityId> own = controlledBy(inquiry.match, inquiry.client, time);
    std::optional<Omission> nearest;
    double least = HUGE_VAL;
    for (const Snapshot& snapshot : sent) {
        const auto player =
            own.empty() ? std::nullopt : inquiry.worlds.position(own.front(), snapshot.tick);
        for (const SnapshotEntry& entry :
             TimeRange{time - 2s, time}.contains(inquiry.onServer(snapshot.time))
                 ? snapshot.entities
                 : std::span<const SnapshotEntry>()) {
            const auto place = inquiry.worlds.position(entry.entity, snapshot.tick);
            const double apart =
                player && place ? distance(*player, *place) : std::numeric_limits<double>::max();
            if (apart >= least || !omissionOf(snapshot, entry.entity)) {
                continue;
            }
            const Omission omission = omissionAround(sent, snapshot, entry.entity);
            if (omission.last->tick - omission.first->tick + 1 >= inquiry.ticksIn(kStaleEnough)) {
                least = apart;
                nearest = omission;
            }
        }
    }
    if (nearest) {
        reportOmission(inquiry, *nearest, time, "at the player's mark, ", 1, ledger);
    }
}

void checkAttackers(const Inquiry& inquiry, const Selection<Snapshot>& sent, Ledger& ledger) {
    const std::vector<EntityId> own =
        controlledBy(inquiry.match, inquiry.client, inquiry.window.last);
    std::set<EntityId> reported;
    for (const Influence& blow : inquiry.read<Influence>(inquiry.server, inquiry.window)) {
        if (blow.source == kNoEntity || std::ranges::count(own, blow.entity) == 0 ||
            reported.contains(blow.source) || !inquiry.judgesOnServer(blow.time)) {
            continue;
        }
        const Snapshot* snapshot =
            lastOf(sent, [&](const Snapshot& each) { return each.tick < blow.tick; });
        if (snapshot == nullptr || !omissionOf(*snapshot, blow.source)) {
            continue;
        }
        const Omission omission = omissionAround(sent, *snapshot, blow.source);
        if (blow.tick - omission.first->tick >= inquiry.ticksIn(kStaleEnough)) {
            reported.insert(blow.source);
            reportOmission(inquiry, omission, inquiry.onServer(blow.time),
                           "when it struck the player, ", 0.5, ledger);
        }
    }
}

void checkBudget(const Inquiry& inquiry, const Selection<Snapshot>& sent, Ledger& ledger) {
    // Any run that is long enough holds one of the snapshots that are looked at.
    std::map<EntityId, Tick> reportedUntil;
    std::optional<Tick> looked;
    for (const Snapshot& snapshot : sent) {
        if ((looked && snapshot.tick != looked &&
             snapshot.tick - *looked < inquiry.ticksIn(kStaleEnough / 2)) ||
            !inquiry.judgesOnServer(snapshot.time)) {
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
            if (omission.last->tick - omission.first->tick + 1 >= inquiry.ticksIn(kStaleEnough)) {
                reportOmission(inquiry, omission, inquiry.onServer(snapshot.time), "", 0.2, ledger);
            }
        }
    }
}

} // namespace

void findUnreplicated(const Inquiry& inquiry, Ledger& ledger) {
    const auto sent = inquiry.read<Snapshot>(inquiry.server, inquiry.around(2s, 1s));
    if (sent.empty()) {
        return;
    }
    checkAttackers(inquiry, sent, ledger);
    checkBudget(inquiry, sent, ledger);
    // Both sides may have the same mark.
    const auto side = inquiry.read<Mark>(inquiry.own, inquiry.around(1s, 1s)).empty()
                          ? inquiry.server
                          : inquiry.own;
    for (const Mark& mark : inquiry.read<Mark>(side, inquiry.window)) {
        if (mark.source != MarkSource::Correction && mark.source != MarkSource::Server) {
            checkMark(inquiry, inquiry.match.side(*side).clock.toMatch(mark.time), ledger);
        }
    }
}

} // namespace syncscope::recorder::causes
