#include "analysis/connection_quality.hpp"
#include "analysis/traffic_shares.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// The parts of a range in which a side was recording while its client was connected.
std::vector<TimeRange> playedSpans(const Side& side, const ConnectedTimes& connected,
                                   TimeRange range) {
    const auto known = connected.find(side.info.client);
    const bool isKnown = known != connected.end() && !known->second.empty();
    std::vector<TimeRange> spans;
    for (const TimeRange connection : isKnown ? known->second : std::vector{range}) {
        for (const TimeRange covered : side.coverage) {
            const TimeRange span{std::max({connection.first, covered.first, range.first}),
                                 std::min({connection.last, covered.last, range.last})};
            if (span.first <= span.last) {
                spans.push_back(span);
            }
        }
    }
    return spans;
}

/// How much of these spans a side recorded its reconciles in.
Micros reconciledTime(const Side& side, std::span<const TimeRange> spans) {
    Micros time{};
    for (const TimeRange span : spans) {
        time += span.last - span.first;
        for (const Gap& gap : side.gaps) {
            if (RecordSet{gap.kinds}.has(RecordKind::Reconcile)) {
                time -= overlapOfSpans(
                    {side.clock.toMatch(gap.time), side.clock.toMatch(gap.until)}, span);
            }
        }
    }
    return side.info.supplies.has(RecordKind::Reconcile) ? time : Micros();
}

} // namespace

void measurePlay(const Match& match, const ConnectedTimes& connected, ClientId client,
                 TimeRange range, Quality& quality) {
    std::vector<double> magnitudes;
    Micros reconciled{};
    double frames = 0;
    double starved = 0;
    for (const SideId id : ownSides(match, client)) {
        const Side& side = match.side(id);
        const auto played = playedSpans(side, connected, range);
        const auto isPlayed = [&](Time time) {
            return std::ranges::any_of(
                played, [&](TimeRange span) { return span.contains(side.clock.toMatch(time)); });
        };
        reconciled += reconciledTime(side, played);
        const auto [from, to] = match.slicesIn(id, range);
        for (std::size_t slice = from; slice < to; ++slice) {
            const SliceSummary& summary = side.slices[slice];
            const bool isInRange = isPlayed(summary.start + (summary.end - summary.start) / 2);
            std::uint32_t corrections = 0;
            for (const PlaySummary& play : summary.play) {
                corrections += play.corrections;
                frames += isInRange && play.leastBufferDepth ? play.frames : 0;
                starved += isInRange ? play.starvedFrames : 0;
            }
            if (corrections == 0) {
                continue;
            }
            const auto block = match.block<Reconcile>(id, slice);
            for (const Reconcile& each : block->records) {
                if (each.isCorrection() && isPlayed(each.time)) {
                    magnitudes.push_back(each.magnitude);
                }
            }
        }
    }
    if (reconciled > Micros(0)) {
        quality.correctionsPerMinute =
            static_cast<double>(magnitudes.size()) * 60 / toSeconds(reconciled);
    }
    quality.correctionMagnitude = spreadOf(std::move(magnitudes));
    quality.starvedPercent = percentOf(starved, frames);
}

} // namespace syncscope::recorder
