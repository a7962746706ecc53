#include "read/match_parts.hpp"

#include "read/client_identity.hpp"
#include "read/clock_steps.hpp"
#include "read/rounds.hpp"
#include "read/ticks/tick_placement.hpp"
#include "read/unify_sides.hpp"
#include "store/summary.hpp"
#include "store/tables.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

template <class T>
void extend(std::optional<Range<T>>& range, T first, T last) {
    range = range ? Range<T>{std::min(range->first, first), std::max(range->last, last)}
                  : Range<T>{first, last};
}

std::vector<TimeRange> unionOf(std::vector<TimeRange> ranges) {
    std::ranges::sort(ranges, {}, &TimeRange::first);
    std::vector<TimeRange> joined;
    for (const TimeRange range : ranges) {
        if (!joined.empty() && range.first <= joined.back().last + Micros(1)) {
            joined.back().last = std::max(joined.back().last, range.last);
        } else {
            joined.push_back(range);
        }
    }
    return joined;
}

bool covers(const Side& side, Time time) {
    return std::ranges::any_of(
        side.coverage, [&](TimeRange range) { return range.contains(side.clock.toMatch(time)); });
}

} // namespace

MatchParts::MatchParts(std::vector<RecordingFile> recordings, const OpenOptions& openOptions,
                       std::shared_ptr<BlockCache> blockCache)
    : files(std::move(recordings)), options(openOptions), cache(std::move(blockCache)) {
    addSides();
    identifyClients(*this);
    unifySides(*this);
    servers = serversInTurn(*this);
    server = servers.empty() ? std::nullopt : std::optional(servers.front());
    bridgeClockSteps(*this);
    numberServerStates(*this);
    for (const Side& side : sides) {
        indices[side.id.value].ownRounds = cutAtRounds(*this, side.id);
    }
    const SideId reference = chooseReference();
    const std::optional<Time> origin = indices[reference.value].joined.origin;
    placeOnTimeline(
        reference,
        {.sideAnchor = origin.value_or(Time()), .uncertainty = Micros(0), .leastDelay = Micros(0)});
    tickTimes = tickTimesIn({reference, 0, sides[reference.value].slices.size()});
    placeLaterServers(*this);
    for (const Side& side : sides) {
        if (side.id != reference && side.info.role == SideRole::Client) {
            placeOnTimeline(side.id, estimateClockOverRounds(*this, side.id, reference));
        }
    }
    for (const SideId placed : placeClientTicks(*this, reference)) {
        // It has other ticks now, and those restart with the server's.
        indices[placed.value].ownRounds = cutAtRounds(*this, placed);
        placeOnTimeline(placed, sides[placed.value].clock);
        if (placed == reference) {
            tickTimes = tickTimesIn({reference, 0, sides[reference.value].slices.size()});
        }
    }
    findRanges();
    findRounds(*this, reference);
    findClients();
    findNames();
}

void MatchParts::addSides() {
    for (JoinedSide& joined : joinSides(files, arena)) {
        const Piece& piece = *joined.pieces.front();
        const SideId id{static_cast<std::uint32_t>(sides.size())};
        if (!sides.empty()) {
            const std::string both =
                sourceNameOf(sides[0].files[0]) + " and " + sourceNameOf(joined.files[0]);
            try {
                checkSameMatch(sides[0].info, piece.info);
            } catch (const Error& error) {
                throw Error(both + ": " + error.what());
            }
        }
        sides.push_back({.id = id,
                         .uid = piece.sideUid,
                         .info = piece.info,
                         .writerVersion = piece.writerVersion,
                         .startedUnix = piece.startedUnix,
                         .files = joined.files,
                         .complete = std::ranges::all_of(joined.pieces, &Piece::ended),
                         .slices = std::move(joined.slices)});
        indices.push_back({.joined = std::move(joined)});
    }
    rows.emplace(sides[0].info.description);
}

SideId MatchParts::chooseReference() const {
    const auto firstTick = [&](const Side& side) {
        const auto slice = std::ranges::find_if(
            side.slices, [](const SliceSummary& each) { return !each.ticks.empty(); });
        // Ticks compare only within a round, so the side that saw most rounds comes first.
        return std::tuple(side.slices.empty(), side.info.tickSource,
                          -std::ssize(indices[side.id.value].ownRounds),
                          slice == side.slices.end() ? Tick{INT64_MAX} : slice->ticks.front().tick);
    };
    return server.value_or(std::ranges::min_element(sides, {}, firstTick)->id);
}

void MatchParts::placeOnTimeline(SideId id, const ClockMap& clock) {
    Side& side = sides[id.value];
    SideIndex& index = indices[id.value];
    side.clock = clock;
    side.coverage.clear();
    side.gaps.clear();
    for (std::size_t step = 0; step < side.clockSteps.size(); ++step) {
        side.clockSteps[step].time = clock.toMatch(index.clockStepTimes[step]);
    }
    for (const CoveredSpan& stretch : index.joined.stretches) {
        side.coverage.push_back(
            {clock.toMatch(stretch.time.first), clock.toMatch(stretch.time.last)});
    }
    side.coverage = unionOf(std::move(side.coverage));

    std::vector<std::optional<TimeRange>> times;
    std::vector<std::optional<TickRange>> tickRanges;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        const SliceSummary& summary = side.slices[slice];
        times.emplace_back(TimeRange{clock.toMatch(summary.start), clock.toMatch(summary.end)});
        tickRanges.push_back(
            summary.leastTick ? std::optional(TickRange{*summary.leastTick, *summary.greatestTick})
                              : std::nullopt);
        if (summary.count(RecordKind::Gap) > 0) {
            const auto gaps = block<Gap>(id, slice);
            for (const Gap& gap : gaps->records) {
                side.gaps.push_back(std::get<Gap>(copyInto(arena, gap)));
            }
        }
    }
    index.byTime = IntervalIndex(times);
    index.byTick = IntervalIndex(tickRanges);
    index.byKind = KindIndex(side.slices);
}

TickTimeMap MatchParts::tickTimesIn(SliceSpan span) const {
    const Side& side = sides[span.side.value];
    const double tickRate = side.info.description.tickRate;
    TickTimeMap times(tickRate);
    for (std::size_t slice = span.first; slice < span.end; ++slice) {
        std::span<const TickMark> marks = side.slices[slice].ticks;
        if (side.info.role == SideRole::Client && !marks.empty()) {
            marks = {&promptestOf(marks, tickRate), 1};
        }
        for (const TickMark& mark : marks) {
            times.add(mark.tick, side.clock.toMatch(mark.time));
        }
    }
    return times;
}

std::optional<TickRange> MatchParts::ticksIn(SliceSpan span, std::optional<TickRange> known) const {
    const Side& side = sides[span.side.value];
    for (std::size_t slice = span.first; slice < span.end; ++slice) {
        for (const TickMark& mark : side.slices[slice].ticks) {
            if (covers(side, mark.time)) {
                extend(known, mark.tick, mark.tick);
            }
        }
    }
    return known;
}

void MatchParts::findRanges() {
    std::optional<TimeRange> all;
    bool fromServer = false;
    for (const Side& side : sides) {
        for (const TimeRange covered : side.coverage) {
            extend(all, covered.first, covered.last);
        }
        const bool isServer = side.info.role == SideRole::Server;
        if (isServer || !fromServer) {
            ticks = ticksIn({side.id, 0, side.slices.size()}, ticks);
            fromServer = isServer && ticks;
        }
    }
    range = all.value_or(TimeRange());
}

void MatchParts::findClients() {
    std::map<ClientId, ClientInfo> found;
    std::map<ClientId, MatchTime> namedAt;
    for (const Side& side : sides) {
        if (side.info.role == SideRole::Client) {
            found[side.info.client].sides.push_back(side.id);
        }
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            for (const PlaySummary& play : side.slices[slice].play) {
                found.try_emplace(play.client);
            }
            if (side.slices[slice].count(RecordKind::Connection) == 0) {
                continue;
            }
            const auto connections = block<Connection>(side.id, slice);
            for (const Connection& connection : connections->records) {
                const MatchTime time = side.clock.toMatch(connection.time);
                if (!connection.playerName.empty() && connection.client != kNoClient &&
                    time >= namedAt.try_emplace(connection.client, time).first->second) {
                    found[connection.client].name = connection.playerName;
                    namedAt[connection.client] = time;
                }
            }
        }
    }
    for (auto& [id, client] : found) {
        client.id = id;
        std::ranges::sort(client.sides, {}, [&](SideId each) {
            const auto& coverage = sides[each.value].coverage;
            return coverage.empty() ? MatchTime::max() : coverage.front().first;
        });
        clients.push_back(std::move(client));
    }
}

void MatchParts::findNames() {
    for (const Side& side : sides) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            const auto entries = block<NameEntry>(side.id, slice);
            for (const NameEntry& entry : entries->records) {
                names.add(entry);
            }
        }
    }
}

} // namespace syncscope::recorder
