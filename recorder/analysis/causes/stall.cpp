// stall: a long frame or tick, and the backlog that may stay after it.

#include "analysis/causes/detectors.hpp"

namespace syncscope::recorder::causes {
namespace {

constexpr Micros kLongFrame = 100ms;
constexpr Micros kLongTickExcess = 50ms;

/// The least and greatest depth of a client's intent queue over a span.
std::optional<Range<std::uint32_t>> queueDepths(const Inquiry& inquiry, ClientId client,
                                                TimeRange span) {
    std::optional<Range<std::uint32_t>> depths;
    for (const TickTiming& timing : inquiry.read<TickTiming>(inquiry.server, span)) {
        for (const QueueDepth& queue : timing.queues) {
            if (queue.client == client) {
                depths = {std::min(depths ? depths->first : queue.intents, queue.intents),
                          std::max(depths ? depths->last : 0, queue.intents)};
            }
        }
    }
    return depths;
}

/// Says so if a client's queue is longer for good after a stall than before it.
std::string backlogNote(const Inquiry& inquiry, ClientId client, TimeRange stall) {
    const auto before = queueDepths(inquiry, client, {stall.first - 1s, stall.first - 1us});
    const auto after = queueDepths(inquiry, client, {stall.last + 1s, stall.last + 3s});
    if (!before || !after || after->first < before->last + 2) {
        return {};
    }
    return fmt::format(" A backlog stayed: client {} had {} or more intents waiting for seconds "
                       "after it, and {} at most before.",
                       client.value, after->first, before->last);
}

Occurrence stallOf(const Inquiry& inquiry, TimeRange span, std::string text, Evidence evidence) {
    const Micros length = span.last - span.first;
    return {.cause = Cause::Stall,
            .ticks = {inquiry.tickAt(span.first), inquiry.tickAt(span.last)},
            .time = span.first,
            .size = toMillis(length),
            .unit = "ms",
            .impact = 10 * toSeconds(length),
            .text = std::move(text),
            .evidence = {std::move(evidence)}};
}

} // namespace

void findLongFrames(const Inquiry& inquiry, Ledger& ledger) {
    if (!inquiry.own) {
        return;
    }
    const std::vector<SliceSummary>& slices = inquiry.match.side(*inquiry.own).slices;
    const auto [from, to] = inquiry.match.slicesIn(*inquiry.own, inquiry.around(3s, 3s));
    std::map<std::int64_t, std::uint32_t> framesBySecond;
    for (std::size_t slice = from; slice < to; ++slice) {
        framesBySecond[slices[slice].second] += slices[slice].count(RecordKind::Frame);
    }
    std::vector<std::uint32_t> counts;
    for (const auto& [second, count] : framesBySecond) {
        if (count > 0) {
            counts.push_back(count);
        }
    }
    const std::uint32_t usual = medianOf(counts);
    // Frames are the bulk of a recording, so they are read only where a second is short of them.
    const auto isShort = [&](const auto& each) {
        return each.second < 0.96 * usual || (each.first != framesBySecond.begin()->first &&
                                              !framesBySecond.contains(each.first - 1));
    };
    if (usual == 0 || std::ranges::none_of(framesBySecond, isShort)) {
        return;
    }

    Held<Frame> previous = inquiry.match.last<Frame>(
        *inquiry.own, TimeRange{inquiry.window.first - kHorizon, inquiry.window.first - 1us});
    const auto frames = inquiry.read<Frame>(inquiry.own, inquiry.window);
    std::vector<Micros> intervals;
    for (std::size_t index = 1; index < frames.size(); ++index) {
        intervals.push_back(frames[index].time - frames[index - 1].time);
    }
    const Micros interval = intervals.empty() ? Micros(1s) / usual : medianOf(intervals);
    const Frame* before = previous.get();
    for (const Frame& frame : frames) {
        const TimeRange span{inquiry.onClient(before != nullptr ? before->time : frame.time),
                             inquiry.onClient(frame.time)};
        if (span.last - span.first > std::max(kLongFrame, 4 * interval) &&
            before->epoch == frame.epoch &&
            inquiry.recorded(inquiry.own, RecordKind::Frame, span)) {
            const std::string text =
                fmt::format("one frame took {}, where they usually take {}.",
                            spanText(span.last - span.first), spanText(interval));
            ledger.add(
                inquiry,
                stallOf(inquiry, span, text + backlogNote(inquiry, inquiry.client, span),
                        inquiry.cite(inquiry.own, frame, "the first frame after the stall")));
        }
        before = &frame;
    }
}

void findLongTicks(const Inquiry& inquiry, Ledger& ledger) {
    const auto ticks = inquiry.read<TickTiming>(inquiry.server, inquiry.around({}, kHorizon / 4));
    const Micros period = inquiry.spanOf(1);
    for (std::size_t index = 0;
         index < ticks.size() && inquiry.onServer(ticks[index].time) <= inquiry.window.last;
         ++index) {
        const TickTiming& tick = ticks[index];
        const bool followed = index + 1 < ticks.size() && ticks[index + 1].tick == tick.tick + 1;
        const Micros length =
            std::max(tick.duration, followed ? ticks[index + 1].time - tick.time : Micros());
        if (length <= period + std::max(period, kLongTickExcess) ||
            !inquiry.judgesOnServer(tick.time)) {
            continue;
        }
        const TimeRange span{inquiry.onServer(tick.time), inquiry.onServer(tick.time) + length};
        std::string text =
            fmt::format("one tick took {}, where it has {}.", spanText(length), spanText(period));
        for (const QueueDepth& queue : tick.queues) {
            if (const std::string note = backlogNote(inquiry, queue.client, span); !note.empty()) {
                text += note;
                break;
            }
        }
        Occurrence told = stallOf(inquiry, span, std::move(text),
                                  inquiry.cite(inquiry.server, tick,
                                               fmt::format("tick {} works for {}", tick.tick.value,
                                                           spanText(tick.duration))));
        // The ticks that it held up come in a rush after it.
        told.ticks = {tick.tick, tick.tick + inquiry.ticksIn(length)};
        ledger.add(inquiry, std::move(told));
    }
}

} // namespace syncscope::recorder::causes
