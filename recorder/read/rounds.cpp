// Makes the match's rounds from those of its sides, and finds where each side enters each.

#include "read/rounds.hpp"

#include <set>

namespace syncscope::recorder {
namespace {

/// By an estimated clock, a client may seem to enter a round a little before it began.
constexpr Micros kEarlyEntry = std::chrono::milliseconds(500);

/// Where a round begins, by the side that tells of it.
struct RoundBoundary {
    MatchTime time;
    SideId side;
    std::uint64_t order = 0;
    std::string name;
};

bool hasMoment(const Side& side, MatchTime time) {
    return std::ranges::any_of(side.coverage, [&](TimeRange span) { return span.contains(time); });
}

MatchTime startOfSlice(const Side& side, std::size_t slice) {
    return side.clock.toMatch(side.slices[slice].start);
}

/// When a side last heard of a tick before a slice.
MatchTime lastHeard(const Side& side, std::size_t before) {
    while (before > 1 && side.slices[before - 1].ticks.empty()) {
        --before;
    }
    return side.clock.toMatch(side.slices[before > 0 ? before - 1 : 0].end);
}

/// A round that begins in a client's records counts only where no earlier side would have shown it.
std::optional<RoundBoundary> boundaryByClient(const MatchParts& match, RoundBoundary own,
                                              std::span<const SideId> earlier,
                                              const std::vector<RoundBoundary>& known) {
    const Side& client = match.sides[own.side.value];
    // A client hears nothing while its server restarts, or while it loads a map.
    const TimeRange change{lastHeard(client, sliceFrom(client, own.order)) - kRoundInFlight / 2,
                           own.time + kRoundInFlight / 2};
    if (std::ranges::any_of(known, [&](const RoundBoundary& each) {
            return each.side != own.side && change.contains(each.time);
        })) {
        return std::nullopt;
    }
    for (const SideId id : earlier) {
        const Side& side = match.sides[id.value];
        if (!side.coverage.empty() && change.contains(side.coverage.front().first) &&
            side.clock.toMatch(side.slices.front().start) > change.first &&
            client.coverage.front().first < change.first) {
            return RoundBoundary{side.coverage.front().first, id, 0, {}};
        }
        if (hasMoment(side, own.time)) {
            return std::nullopt;
        }
    }
    return own;
}

/// `sides` has the servers first.
std::vector<RoundBoundary> boundariesOf(const MatchParts& match, std::span<const SideId> sides) {
    std::vector<RoundBoundary> all{{kAllTime.first, sides.front(), 0, {}}};
    for (std::size_t at = 0; at < sides.size(); ++at) {
        const Side& side = match.sides[sides[at].value];
        const bool isServer = side.info.role == SideRole::Server;
        for (const SideRound& own : match.indices[side.id.value].ownRounds) {
            const std::size_t slice = sliceFrom(side, own.order);
            if (slice == side.slices.size() || side.coverage.empty() ||
                (own.order == 0 && (!isServer || at == 0))) {
                continue;
            }
            const RoundBoundary told{startOfSlice(side, slice), side.id, own.order, own.name};
            if (auto boundary =
                    isServer ? told : boundaryByClient(match, told, sides.first(at), all)) {
                all.push_back(std::move(*boundary));
            }
        }
    }
    std::ranges::stable_sort(all, {}, &RoundBoundary::time);
    return all;
}

/// When a side first heard of a tick from a slice on.
MatchTime firstHeard(const Side& side, std::size_t from) {
    const auto slices = std::span(side.slices).subspan(from);
    const auto ticked =
        std::ranges::find_if(slices, [](const auto& each) { return !each.ticks.empty(); });
    return side.clock.toMatch(ticked == slices.end() ? slices.front().start
                                                     : ticked->ticks.front().time);
}

/// The last tick that a side has before a round that it tells of, or its first in that round.
std::optional<Tick> tickBeside(const Side& side, std::size_t cut, bool before) {
    for (std::size_t at = cut; before ? at > 0 : at < side.slices.size(); before ? --at : ++at) {
        if (const auto marks = side.slices[before ? at - 1 : at].ticks; !marks.empty()) {
            return before ? marks.back().tick : marks.front().tick;
        }
    }
    return std::nullopt;
}

/// The order from which a side is in a round, if its ticks do not restart there.
std::uint64_t entryByTime(const MatchParts& match, const Side& side, const RoundBoundary& round) {
    const Side& teller = match.sides[round.side.value];
    if (side.info.role == SideRole::Server && teller.info.role == SideRole::Server) {
        const auto turnOf = [&](SideId id) { return std::ranges::find(match.servers, id); };
        return turnOf(side.id) < turnOf(teller.id) ? UINT64_MAX : 0;
    }
    const auto [from, to] = match.indices[side.id.value].byTime.find(
        {round.time - kEarlyEntry, round.time + kRoundInFlight});
    if (from == to || startOfSlice(side, 0) > round.time) {
        return from < side.slices.size() ? side.slices[from].firstOrder : UINT64_MAX;
    }
    const auto lastOld = tickBeside(teller, sliceFrom(teller, round.order), true);
    const auto firstNew = tickBeside(teller, sliceFrom(teller, round.order), false);
    const auto isSoonAfter = [&](Tick start, Tick tick) {
        return start <= tick && static_cast<double>(tick - start) <=
                                    toSeconds(kRoundInFlight) * side.info.description.tickRate;
    };
    std::uint64_t afterOld = 0;
    for (const TickSighting& each : tickSightings(match, {side.id, from, to})) {
        if (side.clock.toMatch(each.time) < round.time - kEarlyEntry) {
            continue;
        }
        if (lastOld && isSoonAfter(each.tick, *lastOld)) {
            afterOld = each.order + 1;
        } else if (firstNew && isSoonAfter(*firstNew, each.tick)) {
            return each.order;
        }
    }
    for (std::size_t slice = from; slice < to; ++slice) {
        if (side.clock.toMatch(side.slices[slice].end) >= round.time) {
            const RecordLog log = match.read(side.id, slice, RecordSet::all());
            for (const Record& record : log.records()) {
                if (orderOf(record) >= afterOld &&
                    side.clock.toMatch(timeOf(record)) >= round.time) {
                    return orderOf(record);
                }
            }
        }
    }
    return to < side.slices.size() ? side.slices[to].firstOrder : UINT64_MAX;
}

/// For each round, the order from which a side is in it.
std::vector<std::uint64_t> entriesOf(const MatchParts& match, const Side& side,
                                     const std::vector<RoundBoundary>& rounds) {
    std::map<std::size_t, std::uint64_t> restarts; ///< The first in each round.
    for (const SideRound& own : match.indices[side.id.value].ownRounds) {
        if (const std::size_t slice = sliceFrom(side, own.order);
            own.restarts && slice < side.slices.size()) {
            const auto next = std::ranges::upper_bound(
                rounds, firstHeard(side, slice) + kEarlyEntry, {}, &RoundBoundary::time);
            restarts.try_emplace(static_cast<std::size_t>(next - rounds.begin()) - 1, own.order);
        }
    }
    std::vector<std::uint64_t> entries(rounds.size());
    for (std::size_t at = rounds.size() - 1; at > 0; --at) {
        const auto restart = restarts.find(at);
        const std::uint64_t entry = rounds[at].side == side.id ? rounds[at].order
                                    : restart != restarts.end()
                                        ? restart->second
                                        : entryByTime(match, side, rounds[at]);
        entries[at] = at + 1 < rounds.size() ? std::min(entry, entries[at + 1]) : entry;
    }
    return entries;
}

/// A clip that starts with a round has a client's last moments of the round before. They become
/// part of its lead-in.
void dropTailOfEarlierRound(MatchParts& match, Side& client, MatchTime start) {
    MatchParts::SideIndex& index = match.indices[client.id.value];
    if (index.ownRounds.size() < 2 || !index.ownRounds[1].restarts) {
        return;
    }
    const std::size_t cut = sliceFrom(client, index.ownRounds[1].order);
    if (cut == client.slices.size() || lastHeard(client, cut) > start + kRoundInFlight / 2) {
        return;
    }
    for (SliceSummary& slice : std::span(client.slices).first(cut)) {
        slice = onlyInForce(slice, match.arena);
    }
    for (CoveredSpan& stretch : index.joined.stretches) {
        stretch.time.first = std::max(stretch.time.first, client.slices[cut].start);
    }
    std::erase_if(index.joined.stretches,
                  [](const CoveredSpan& each) { return each.time.first > each.time.last; });
    index.ownRounds.erase(index.ownRounds.begin());
    index.ownRounds.front().order = 0;
    match.placeOnTimeline(client.id, client.clock);
}

/// Takes the round's ticks from the first side that has any, and its name likewise.
void describeRound(const MatchParts& match, const std::vector<SideId>& sides, Round& round,
                   MatchParts::RoundIndex& index) {
    for (const SideId id : sides) {
        const Side& side = match.sides[id.value];
        const SliceSpan span = index.slices[id.value];
        for (const SideRound& own : match.indices[id.value].ownRounds) {
            // A client may say so a moment before it hears of the round's first tick.
            const std::size_t slice = sliceFrom(side, own.order);
            if (round.name.empty() && !own.name.empty() && slice < side.slices.size() &&
                (side.info.role == SideRole::Server
                     ? span.first <= slice && slice < span.end
                     : round.time.contains(firstHeard(side, slice) + kEarlyEntry))) {
                round.name = own.name;
            }
        }
        if (!round.ticks) {
            round.ticks = match.ticksIn(span, std::nullopt);
            index.reference = round.ticks ? id : index.reference;
        } else if (match.sides[index.reference.value].info.role == SideRole::Client) {
            round.ticks = match.ticksIn(span, round.ticks);
        }
    }
    if (match.roundIndices.size() > 1) {
        index.tickTimes = match.tickTimesIn(index.slices[index.reference.value]);
    }
}

} // namespace

void findRounds(MatchParts& match, SideId reference) {
    std::vector<SideId> sides = match.server ? match.servers : std::vector{reference};
    for (const Side& side : match.sides) {
        if (side.info.role == SideRole::Client && side.id != reference) {
            sides.push_back(side.id);
        }
    }
    const std::vector<RoundBoundary> boundaries = boundariesOf(match, sides);
    const std::vector<TimeRange>& recorded = match.sides[reference.value].coverage;
    for (Side& side : match.sides) {
        if (side.info.role == SideRole::Client && side.id != reference && !recorded.empty() &&
            (boundaries.size() == 1 || boundaries[1].time > recorded[0].first + kRoundInFlight)) {
            dropTailOfEarlierRound(match, side, recorded[0].first);
        }
    }
    std::vector<std::vector<std::uint64_t>> entries;
    for (const Side& side : match.sides) {
        entries.push_back(entriesOf(match, side, boundaries));
    }
    match.roundIndices.assign(boundaries.size(), {.reference = reference});
    for (const Side& side : match.sides) {
        const std::vector<std::uint64_t>& orders = entries[side.id.value];
        if (boundaries.size() > 1) {
            match.cutSlices(side.id, orders);
            match.placeOnTimeline(side.id, side.clock);
        }
        for (std::size_t at = 0; at < orders.size(); ++at) {
            match.roundIndices[at].slices.push_back(
                {side.id, sliceFrom(side, orders[at]),
                 at + 1 < orders.size() ? sliceFrom(side, orders[at + 1]) : side.slices.size()});
        }
    }
    for (std::size_t at = 0; at < boundaries.size(); ++at) {
        const MatchTime first = std::max(boundaries[at].time, match.range.first);
        const MatchTime last =
            at + 1 < boundaries.size() ? boundaries[at + 1].time - Micros(1) : match.range.last;
        Round& round = match.rounds.emplace_back(
            Round{at + 1, boundaries[at].name, {first, std::max(first, last)}, std::nullopt});
        describeRound(match, sides, round, match.roundIndices[at]);
    }
}

std::vector<std::size_t> leadInOf(const MatchParts& match, SliceSpan span) {
    const Side& side = match.sides[span.side.value];
    std::set<ClientId> uncontrolled;
    for (std::size_t slice = span.first; slice < span.end; ++slice) {
        for (const PlaySummary& play : side.slices[slice].play) {
            uncontrolled.insert(play.client);
        }
    }
    std::vector<std::size_t> slices;
    for (std::size_t slice = span.first < span.end ? span.first : 0; slice-- > 0;) {
        bool needed = side.slices[slice].count(RecordKind::Connection) > 0;
        if (!uncontrolled.empty() && side.slices[slice].count(RecordKind::Control) > 0) {
            const auto controls = match.block<Control>(side.id, slice);
            for (const Control& control : controls->records) {
                needed = uncontrolled.erase(control.client) > 0 || needed;
            }
        }
        if (needed) {
            slices.push_back(slice);
        }
    }
    std::ranges::reverse(slices);
    return slices;
}

} // namespace syncscope::recorder
