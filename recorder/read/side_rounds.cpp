#include "read/side_rounds.hpp"

#include "read/match_parts.hpp"

#include <cmath>

namespace syncscope::recorder {
namespace {

/// A RoundStart record within this much play of a restart tells of that restart.
constexpr double kSameRoundSeconds = 2;
/// One within this much of a side's start only names its first round.
constexpr double kFirstRoundSeconds = 0.5;

std::optional<Tick> tickOfRecord(const Record& record) {
    return std::visit(
        [](const auto& each) -> std::optional<Tick> {
            if constexpr (requires { each.tick; }) {
                return each.tick;
            } else {
                return std::nullopt;
            }
        },
        record);
}

/// A step's inputs and effects are recorded before its state, and belong to the new round too.
std::uint64_t firstOrderOf(const MatchParts& match, const Side& side, const TickRestart& restart) {
    const std::size_t slice = sliceFrom(side, restart.first.order + 1) - 1;
    const RecordSet kinds =
        RecordSet::of({RecordKind::IntentApplied, RecordKind::Influence, RecordKind::Event,
                       RecordKind::Action, RecordKind::Rewind, RecordKind::Connection});
    std::uint64_t first = restart.first.order;
    if (side.info.role == SideRole::Server) {
        const RecordLog log = match.read(side.id, slice, kinds);
        for (const Record& record : log.records()) {
            const auto tick = tickOfRecord(record);
            if (orderOf(record) > restart.last.order && tick &&
                *tick <= restart.divide(restart.first.time, 0)) {
                first = std::min(first, orderOf(record));
            }
        }
    }
    return first;
}

/// Around a restart, records of both rounds mix: old snapshots are in flight, and a client predicts
/// ahead. Summaries keep the ticks of their own round, so that no search by tick leads to the
/// others.
void separateTicks(Side& side, const TickRestart& restart, std::uint64_t order, Arena& arena) {
    const double rate = side.info.description.tickRate;
    const std::int64_t reach =
        std::min<std::int64_t>((restart.last.tick - restart.first.tick) / 2,
                               std::llround(std::min(toSeconds(kRoundInFlight) * rate, 1e15)));
    const auto ticksIn = [&](Micros span) {
        return std::llround(std::clamp(toSeconds(span) * rate, 0.0, 1e15));
    };
    const std::size_t cut = sliceFrom(side, order);
    for (std::size_t at = cut;
         at < side.slices.size() && side.slices[at].start - restart.first.time < kRoundInFlight;
         ++at) {
        const Tick newest = restart.first.tick + ticksIn(side.slices[at].end - restart.first.time);
        keepTicks(side.slices[at], {{-kMaxMagnitude}, newest + reach}, arena);
    }
    for (std::size_t at = cut;
         at > 0 && restart.last.time - side.slices[at - 1].end < kRoundInFlight; --at) {
        const Tick oldest =
            restart.last.tick - ticksIn(restart.last.time - side.slices[at - 1].start);
        keepTicks(side.slices[at - 1], {oldest - reach, {kMaxMagnitude}}, arena);
    }
}

/// A clip's lead-in may date from an earlier round. Empties it of that round's ticks, and says
/// whether an earlier clip of the side has ticks that this one's go back from.
bool dropOldLeadIn(MatchParts& match, Side& side, const TickRestart& restart, std::uint64_t order) {
    for (std::size_t at = sliceFrom(side, order); at > 0; --at) {
        SliceSummary& slice = side.slices[at - 1];
        if (!match.indices[side.id.value].joined.covers(slice.end)) {
            slice = onlyInForce(slice, match.arena);
        } else if (!slice.ticks.empty()) {
            return slice.ticks.back().tick > restart.first.tick;
        }
    }
    return false;
}

/// By its ticks, since a map may take long to load. A side without any goes by its clock.
double secondsPlayed(const MatchParts& match, const Side& side, std::uint64_t from,
                     std::uint64_t to) {
    std::optional<TickRange> ticks;
    std::optional<Range<Time>> time;
    for (std::size_t at = sliceFrom(side, from), end = sliceFrom(side, to); at < end; ++at) {
        const SliceSummary& slice = side.slices[at];
        if (!match.indices[side.id.value].joined.covers(slice.end)) {
            continue;
        }
        time = {time ? time->first : slice.start, slice.end};
        if (!slice.ticks.empty()) {
            ticks = {ticks ? ticks->first : slice.ticks.front().tick, slice.ticks.back().tick};
        }
    }
    if (ticks) {
        return static_cast<double>(ticks->last - ticks->first + 1) / side.info.description.tickRate;
    }
    const bool hasTicks = std::ranges::any_of(
        side.slices, [](const SliceSummary& slice) { return !slice.ticks.empty(); });
    return time && !hasTicks ? toSeconds(time->last - time->first) : 0;
}

/// Makes one round of the signs that tell of the same.
std::vector<SideRound> joinSigns(const MatchParts& match, const Side& side,
                                 std::vector<SideRound> signs) {
    std::ranges::sort(signs, {},
                      [](const SideRound& sign) { return std::pair(sign.order, sign.restarts); });
    std::vector<SideRound> rounds(1);
    for (SideRound& sign : signs) {
        SideRound& current = rounds.back();
        const double played = secondsPlayed(match, side, current.order, sign.order);
        const double same = current.restarts ? kSameRoundSeconds : kFirstRoundSeconds;
        if (sign.declared && played <= (current.declared ? 0 : same)) {
            current.name = std::move(sign.name);
            current.declared = true;
        } else if (sign.restarts && rounds.size() > 1 && !current.restarts &&
                   played <= kSameRoundSeconds) {
            current.order = played > 0 ? sign.order : current.order;
            current.restarts = true;
        } else {
            rounds.push_back(std::move(sign));
        }
    }
    return rounds;
}

} // namespace

std::size_t sliceFrom(const Side& side, std::uint64_t order) {
    return static_cast<std::size_t>(
        std::ranges::lower_bound(side.slices, order, {}, &SliceSummary::firstOrder) -
        side.slices.begin());
}

SliceSummary onlyInForce(const SliceSummary& slice, Arena& arena) {
    std::array<std::uint32_t, kRecordKinds> counts{};
    for (const RecordKind kind :
         {RecordKind::Connection, RecordKind::Control, RecordKind::Name, RecordKind::Round}) {
        counts[static_cast<std::size_t>(kind)] = slice.count(kind);
    }
    return {.second = slice.second,
            .start = slice.start,
            .end = slice.end,
            .firstOrder = slice.firstOrder,
            .lastOrder = slice.lastOrder,
            .counts = arena.copy<std::uint32_t>(counts)};
}

std::vector<SideRound> cutAtRounds(MatchParts& match, SideId id) {
    Side& side = match.sides[id.value];
    std::vector<SideRound> signs;
    std::vector<std::uint64_t> orders;
    const std::vector<TickRestart> restarts = findTickRestarts(match, id);
    for (const TickRestart& restart : restarts) {
        orders.push_back(firstOrderOf(match, side, restart));
    }
    const std::vector<std::uint64_t> restartOrders = orders;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        if (side.slices[slice].count(RecordKind::Round) > 0) {
            const auto starts = match.block<RoundStart>(id, slice);
            for (const RoundStart& start : starts->records) {
                signs.push_back({start.order, std::string(start.name), true});
                orders.push_back(start.order);
            }
        }
    }
    if (!orders.empty()) {
        std::ranges::sort(orders);
        match.cutSlices(id, orders);
    }
    for (std::size_t at = 0; at < restarts.size(); ++at) {
        if (match.indices[id.value].joined.covers(restarts[at].last.time) ||
            dropOldLeadIn(match, side, restarts[at], restartOrders[at])) {
            signs.push_back({.order = restartOrders[at], .restarts = true});
        }
        separateTicks(side, restarts[at], restartOrders[at], match.arena);
    }
    setStrayTicksAside(match, id);
    return joinSigns(match, side, std::move(signs));
}

} // namespace syncscope::recorder
