#include "read/clock_steps.hpp"

#include "read/shared_steps.hpp"
#include "store/record_times.hpp"
#include "store/summary.hpp"

#include <syncscope/schema/error.hpp>

#include <deque>
#include <ranges>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Whether another side shares messages from before and after a slice begins, or soon will.
bool isWitnessed(const std::deque<SharedMessages>& pairs, const SideClockView& view,
                 std::size_t slice) {
    return std::ranges::any_of(pairs, [&](const SharedMessages& shared) {
        if (&view != &shared.client && &view != &shared.server) {
            return false;
        }
        const std::size_t place = shared.placeOf(view, view.side.slices[slice].firstOrder);
        const auto sharesNear = [&](std::size_t from, std::size_t to) {
            return !shared.at(from, to).empty();
        };
        return place > 0 && sharesNear(place - std::min<std::size_t>(place, 2), place) &&
               (sharesNear(place, place + 2) || !shared.client.side.complete);
    });
}

/// Where to cut: at each step, and at each second of a slice that a step or a stray kept open.
std::vector<std::uint64_t> cutsFor(const SideClockView& view) {
    std::vector<std::uint64_t> cuts;
    for (const auto& [order, step] : view.bridge.steps) {
        cuts.push_back(order);
    }
    for (std::size_t slice = 0; slice < view.side.slices.size(); ++slice) {
        const SliceSummary& summary = view.side.slices[slice];
        if (summary.end - summary.start <= 1500ms && view.bridge.movesWhole(summary)) {
            continue;
        }
        std::optional<Time> next;
        for (const TimeStamp& stamp : view.stamps(slice, slice + 1)) {
            if (const Time time = view.even(stamp); !next || time >= *next) {
                cuts.push_back(stamp.order);
                next = std::chrono::floor<std::chrono::seconds>(time) + 1s;
            }
        }
    }
    std::ranges::sort(cuts);
    return cuts;
}

void findBookmarks(const SideClockView& view) {
    const JoinedSide& joined = view.match.indices[view.side.id.value].joined;
    // The last wins here, and the first copy of a record is the one that is read.
    for (const SliceSource& source : joined.sources | std::views::reverse) {
        const auto stretch =
            std::ranges::find(joined.stretches, &source.piece(), &CoveredSpan::piece);
        if (source.slice->summary.lastOrder >= kFirstBookmarkOrder &&
            stretch != joined.stretches.end()) {
            const RecordLog log = source.file->read(
                *source.slice, RecordSet::of({RecordKind::Mark, RecordKind::Name}));
            for (const Record& added : log.records()) {
                // A name that a clip adds has the time of its last record.
                view.bridge.bookmarks[orderOf(added)] = kindOf(added) == RecordKind::Name
                                                            ? stretch->orders.last
                                                            : stretch->orders.first;
            }
        }
    }
}

/// Damage that is skipped leaves some slices as they are.
void unlessDamaged(const MatchParts& match, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error&) {
        if (match.options.onDamage == OnDamage::Refuse) {
            throw;
        }
    }
}

void adaptCoverage(const Side& side, JoinedSide& joined, const ClockBridge& bridge) {
    for (CoveredSpan& stretch : joined.stretches) {
        Range<Time> time{Time::max(), Time::min()};
        for (const SliceSummary& slice : side.slices) {
            if (stretch.orders.overlaps({slice.firstOrder, slice.lastOrder})) {
                time = {std::min(time.first, slice.start), std::max(time.last, slice.end)};
            }
        }
        if (stretch.time.first == stretch.piece->wholeFrom) {
            time.first = stretch.time.first - bridge.shiftAt(stretch.orders.first);
        }
        stretch.time = time.first <= time.last ? time : stretch.time;
    }
    std::ranges::sort(joined.stretches, {},
                      [](const CoveredSpan& each) { return each.time.first; });
    if (const CoveredSpan& first = joined.stretches.front(); !first.piece->wholeFrom) {
        joined.origin = first.time.first;
    }
}

/// Strays in a row, or of one other clock, are listed once.
std::vector<ClockStep> listOf(const ClockBridge& bridge) {
    std::vector<ClockStep> list;
    std::uint64_t lastOrder = 0;
    for (const auto& [order, stray] : bridge.strays) {
        const Micros size = stray.stored - stray.meant;
        if (list.empty() || (order != lastOrder + 1 && list.size() < kMostClockSteps &&
                             std::chrono::abs(size - list.back().size) > 1s)) {
            list.push_back({.kind = ClockStep::Kind::Stray, .order = order, .size = size});
        }
        lastOrder = order;
    }
    for (const auto& [order, step] : bridge.steps) {
        list.push_back({.order = order, .size = step.size, .uncertainty = step.uncertainty});
    }
    std::ranges::sort(list, {}, &ClockStep::order);
    return list;
}

void applyBridge(MatchParts& match, const SideClockView& view,
                 const std::shared_ptr<const ClockBridge>& bridge) {
    Side& side = match.sides[view.side.id.value];
    MatchParts::SideIndex& index = match.indices[side.id.value];
    const std::vector<std::uint64_t> cuts = cutsFor(view);
    unlessDamaged(match, [&] { findBookmarks(view); });
    match.adapt(side.id, bridge);
    unlessDamaged(match, [&] {
        match.cutSlices(side.id, cuts);
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            SliceSummary& summary = side.slices[slice];
            const RecordLog log = bridge->movesWhole(summary)
                                      ? RecordLog()
                                      : match.read(side.id, slice, RecordSet::all());
            if (!log.empty()) {
                summary = summarise(log.records(), summary.second, side.info, match.arena);
            }
        }
    });
    adaptCoverage(side, index.joined, *bridge);
    side.clockSteps = listOf(*bridge);
    for (const ClockStep& step : side.clockSteps) {
        const auto found = bridge->steps.find(step.order);
        index.clockStepTimes.push_back(bridge->evenTime(
            step.order, found == bridge->steps.end() ? Time() : found->second.after));
    }
}

} // namespace

bool hasMonotonicClock(const Side& side) {
    const auto setting = side.info.settings.find("clock");
    return setting != side.info.settings.end() && setting->second == "monotonic";
}

void bridgeClockSteps(MatchParts& match) {
    std::vector<std::shared_ptr<ClockBridge>> bridges;
    std::deque<SideClockView> views;
    for (const Side& side : match.sides) {
        bridges.push_back(std::make_shared<ClockBridge>());
        findOwnSteps(views.emplace_back(match, side, *bridges.back()));
        if (!bridges.back()->empty()) {
            // Messages are matched slice by slice, and format 1 may have minutes in one.
            unlessDamaged(match, [&] { match.cutSlices(side.id, cutsFor(views.back())); });
        }
    }
    std::optional<ServerMessageIndex> index;
    std::deque<SharedMessages> pairs;
    // Numbers from a round that the server's side lacks would be joined to those of another.
    const std::size_t restarts = match.server ? findTickRestarts(match, *match.server).size() : 0;
    for (const SideClockView& view : views) {
        if (match.servers.size() == 1 && view.side.id != *match.server &&
            findTickRestarts(match, view.side.id).size() <= restarts) {
            const SideClockView& server = views[match.server->value];
            if (!index) {
                index.emplace(server.side);
            }
            findSharedSteps(pairs.emplace_back(view, server, *index));
        }
    }
    for (const SideClockView& view : views) {
        const std::vector<SliceSummary>& slices = view.side.slices;
        for (std::size_t slice = 1; slice < slices.size(); ++slice) {
            if (slices[slice].start - slices[slice - 1].end < 1s || hasMonotonicClock(view.side)) {
                continue;
            }
            if (const auto step = findLoneForwardStep(view, slice);
                step && !isWitnessed(pairs, view, slice)) {
                view.bridge.steps.insert(*step);
            }
        }
    }
    for (const SideClockView& view : views) {
        if (!view.bridge.empty() && !match.indices[view.side.id.value].joined.stretches.empty()) {
            applyBridge(match, view, bridges[view.side.id.value]);
        }
    }
}

} // namespace syncscope::recorder
