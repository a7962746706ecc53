// Some slices of a match as a match of their own, such as a round.

#include "read/rounds.hpp"

#include <set>

namespace syncscope::recorder {

MatchParts::MatchParts(const MatchParts& whole, std::span<const SliceSpan> spans, SideId reference)
    : options(whole.options), cache(whole.cache), rows(whole.rows) {
    for (const SliceSpan span : spans) {
        const Side& from = whole.sides[span.side.value];
        const SideIndex& index = whole.indices[span.side.value];
        const SideId id{static_cast<std::uint32_t>(sides.size())};
        Side side{.id = id,
                  .uid = from.uid,
                  .info = from.info,
                  .writerVersion = from.writerVersion,
                  .startedUnix = from.startedUnix,
                  .files = from.files,
                  .complete = from.complete,
                  .clockSteps = from.clockSteps,
                  .tickPlacement = from.tickPlacement};
        JoinedSide joined{.pieces = index.joined.pieces, .files = index.joined.files};
        joined.client = index.joined.client;
        joined.origin = index.joined.origin;
        const auto add = [&](std::size_t slice, const SliceSummary& summary) {
            side.slices.push_back(summary);
            std::ranges::copy(index.joined.sourcesOf(slice), std::back_inserter(joined.sources));
            joined.sourceStarts.push_back(static_cast<std::uint32_t>(joined.sources.size()));
        };
        for (const std::size_t slice : leadInOf(whole, span)) {
            add(slice, onlyInForce(from.slices[slice], arena));
        }
        for (std::size_t slice = span.first; slice < span.end; ++slice) {
            add(slice, from.slices[slice]);
        }
        if (span.first < span.end) {
            const Time first = span.first > 0 ? from.slices[span.first].start : Time::min();
            const Time last = span.end < from.slices.size()
                                  ? std::max(from.slices[span.end - 1].end,
                                             from.slices[span.end].start - Micros(1))
                                  : Time::max();
            for (CoveredSpan stretch : index.joined.stretches) {
                stretch.time = {std::max(stretch.time.first, first),
                                std::min(stretch.time.last, last)};
                if (stretch.time.first <= stretch.time.last) {
                    joined.stretches.push_back(stretch);
                }
            }
            if (side.info.role == SideRole::Server && !server) {
                server = id;
                servers = {id};
            }
        }
        sides.push_back(std::move(side));
        indices.push_back({.joined = std::move(joined),
                           .adapters = index.adapters,
                           .clockStepTimes = index.clockStepTimes,
                           .strays = index.strays});
        placeOnTimeline(id, from.clock);
    }
    tickTimes = tickTimesIn({reference, 0, sides[reference.value].slices.size()});
    findRanges();
}

MatchParts::MatchParts(const MatchParts& whole, const Round& round)
    : MatchParts(whole, whole.roundIndices[round.number - 1].slices,
                 whole.roundIndices[round.number - 1].reference) {
    rounds = {round};
    std::set<ClientId> present;
    for (const Side& side : sides) {
        for (const SliceSummary& slice : side.slices) {
            for (const PlaySummary& play : slice.play) {
                present.insert(play.client);
            }
        }
    }
    for (ClientInfo client : whole.clients) {
        std::erase_if(client.sides, [&](SideId id) { return sides[id.value].slices.empty(); });
        if (!client.sides.empty() || present.contains(client.id)) {
            clients.push_back(std::move(client));
        }
    }
}

} // namespace syncscope::recorder
