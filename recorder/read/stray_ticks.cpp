#include "read/stray_ticks.hpp"

#include "read/match_parts.hpp"

#include <cmath>
#include <set>

namespace syncscope::recorder {
namespace {

struct TickRecord {
    StrayRecord record;
    Tick tick;
};

/// The records that give a slice's summary its ticks, in order.
std::vector<TickRecord> tickRecordsOf(const MatchParts& match, SideId side, std::size_t slice) {
    std::vector<TickRecord> found;
    const RecordLog log = match.read(
        side, slice,
        RecordSet::of({RecordKind::TickTiming, RecordKind::ServerState, RecordKind::Snapshot,
                       RecordKind::ReceivedState, RecordKind::Packet}));
    const auto tickOf = []<class R>(const R& each) -> std::optional<Tick> {
        if constexpr (std::is_same_v<R, Packet>) {
            const bool tells = each.direction == Direction::Down && each.fate != Fate::Refused;
            return tells ? each.snapshotTick : std::nullopt;
        } else if constexpr (requires { each.tick; }) {
            return each.tick;
        } else {
            return std::nullopt;
        }
    };
    for (const Record& record : log.records()) {
        if (const std::optional<Tick> tick = std::visit(tickOf, record)) {
            found.push_back({{orderOf(record), timeOf(record), kindOf(record)}, *tick});
        }
    }
    return found;
}

/// The tick that a side ends on. If a single one lies beyond `possible`, it ends on the one before.
std::optional<Tick> endOf(std::span<const TickRecord> last, Tick possible) {
    std::optional<Tick> end;
    std::optional<Tick> impossible;
    for (const TickRecord& each : last) {
        if (!impossible && each.tick > possible) {
            impossible = each.tick;
        }
        if (each.tick != impossible) {
            end = each.tick;
        }
    }
    return end;
}

/// If not, they are the real count, and the mistake is in the low ones: perhaps a tick left at 0.
bool areFewBeyond(std::span<const TickRecord> records, Tick most) {
    std::set<Tick> within;
    std::set<Tick> beyond;
    for (const TickRecord& each : records) {
        (each.tick > most ? beyond : within).insert(each.tick);
    }
    return !beyond.empty() && beyond.size() <= std::max<std::size_t>(1, within.size() / 2);
}

/// `after` is the least tick of the next slice, if there is one.
void setAsideIn(MatchParts& match, Side& side, SliceSummary& slice, TickMark before,
                std::optional<Tick> after) {
    const double seconds = toSeconds(kRoundInFlight + std::chrono::abs(slice.end - before.time));
    const auto ticksAt = [&](double rate) { return std::llround(std::min(seconds * rate, 1e15)); };
    const auto most = [&] {
        return std::max(before.tick, after.value_or(before.tick)) +
               ticksAt(side.info.description.tickRate);
    };
    if (slice.ticks.back().tick <= most()) {
        return;
    }
    const std::vector<TickRecord> records =
        tickRecordsOf(match, side.id, static_cast<std::size_t>(&slice - side.slices.data()));
    after = after ? after : endOf(records, before.tick + ticksAt(kMaxTickRate));
    if (!areFewBeyond(records, most())) {
        return;
    }
    keepTicks(slice, {{-kMaxMagnitude}, most()}, match.arena);
    for (const auto& [record, tick] : records) {
        if (tick > most() && side.tickPlacement.basis == TickBasis::Recorded) {
            side.strayTick = side.strayTick.value_or(TickMark{tick, record.time});
            match.indices[side.id.value].strays.push_back(record);
        }
    }
}

} // namespace

void keepTicks(SliceSummary& slice, TickRange kept, Arena& arena) {
    const auto isKept = [&](const TickMark& mark) { return kept.contains(mark.tick); };
    if (!std::ranges::all_of(slice.ticks, isKept)) {
        std::vector<TickMark> marks;
        std::ranges::copy_if(slice.ticks, std::back_inserter(marks), isKept);
        slice.ticks = arena.copy<TickMark>(marks);
    }
    // Packets give marks, but do not count towards these two.
    if (slice.leastTick) {
        slice.leastTick = std::max(*slice.leastTick, kept.first);
        slice.greatestTick = std::min(*slice.greatestTick, kept.last);
    }
    if (slice.leastTick > slice.greatestTick) {
        slice.leastTick = slice.greatestTick = std::nullopt;
    }
}

void setStrayTicksAside(MatchParts& match, SideId id) {
    Side& side = match.sides[id.value];
    const auto hasTicks = [](const SliceSummary& each) { return !each.ticks.empty(); };
    std::optional<TickMark> reached;
    for (auto next = std::ranges::find_if(side.slices, hasTicks); next != side.slices.end();) {
        const auto slice = next;
        next = std::find_if(slice + 1, side.slices.end(), hasTicks);
        const TickMark before = reached.value_or(slice->ticks.front());
        setAsideIn(match, side, *slice, before,
                   next == side.slices.end() ? std::nullopt
                                             : std::optional(next->ticks.front().tick));
        reached = slice->ticks.empty() ? before : slice->ticks.back();
    }
    std::ranges::sort(match.indices[id.value].strays, {}, &StrayRecord::order);
}

} // namespace syncscope::recorder
