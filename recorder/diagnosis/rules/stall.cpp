// stall: a long frame or tick and the backlog that may stay after it, a server that cannot keep up,
// or a stream that stands still.

#include "diagnosis/rules/rule.hpp"
#include "diagnosis/rules/stall_head_of_line.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// The least and greatest depth of a client's input queue over a span.
std::optional<Range<std::uint32_t>> queueDepths(const Facts& facts, ClientId client,
                                                TimeRange span) {
    std::optional<Range<std::uint32_t>> depths;
    for (const TickTiming& timing : facts.read<TickTiming>(facts.server, span)) {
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
Sentence backlogNote(const Facts& facts, ClientId client, TimeRange stall) {
    const auto before = queueDepths(facts, client, {stall.first - 1s, stall.first - 1us});
    const auto after = queueDepths(facts, client, {stall.last + 1s, stall.last + 3s});
    if (!before || !after || after->first < before->last + 2) {
        return {};
    }
    return say(" A backlog stayed: client {} had {} or more inputs waiting for seconds "
               "after it, and {} at most before.",
               facts.match.names().of(client), after->first, before->last);
}

Occurrence stallOf(const Facts& facts, TimeRange span, Sentence text, Citation evidence) {
    const Micros length = span.last - span.first;
    return {.cause = Cause::Stall,
            .ticks = {facts.tickAt(span.first), facts.tickAt(span.last)},
            .time = span.first,
            .size = toMillis(length),
            .unit = "ms",
            .impact = 10 * toSeconds(length),
            .text = std::move(text),
            .evidence = {std::move(evidence)}};
}

void findLongFrames(const Facts& facts, Occurrences& found) {
    if (!facts.own) {
        return;
    }
    const std::vector<SliceSummary>& slices = facts.match.side(*facts.own).slices;
    const auto [from, to] = facts.match.slicesIn(*facts.own, facts.around(3s, 3s));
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

    const AnalysisWindow rowless = facts.outline();
    Held<Frame> previous = rowless.last<Frame>(
        facts.own, TimeRange{facts.window.first - kHorizon, facts.window.first - 1us});
    const auto frames = rowless.read<Frame>(facts.own, facts.window);
    std::vector<Micros> intervals;
    for (std::size_t index = 1; index < frames.size(); ++index) {
        intervals.push_back(frames[index].time - frames[index - 1].time);
    }
    const Micros interval = intervals.empty() ? Micros(1s) / usual : medianOf(intervals);
    const Frame* before = previous.get();
    for (const Frame& frame : frames) {
        const TimeRange span{facts.onClient(before != nullptr ? before->time : frame.time),
                             facts.onClient(frame.time)};
        if (span.last - span.first > std::max(kLongFrame, 4 * interval) &&
            before->epoch == frame.epoch && facts.recorded(facts.own, RecordKind::Frame, span)) {
            const Sentence text = say("one frame took {}, where they usually take {}.",
                                      span.last - span.first, interval);
            found.push_back(
                stallOf(facts, span, text + backlogNote(facts, facts.client, span),
                        facts.cite(facts.own, frame, "the first frame after the stall")));
        }
        before = &frame;
    }
}

/// The longest that a tick may take without being a stall by itself.
Micros longestTickOf(const Facts& facts) {
    const Micros period = facts.spanOf(1);
    return period + std::max(period, kLongTickExcess);
}

void findLongTicks(const Facts& facts, Occurrences& found) {
    const auto ticks = facts.read<TickTiming>(facts.server, facts.around({}, kHorizon / 4));
    const Micros period = facts.spanOf(1);
    for (std::size_t index = 0;
         index < ticks.size() && facts.onServer(ticks[index].time) <= facts.window.last; ++index) {
        const TickTiming& tick = ticks[index];
        const bool followed = index + 1 < ticks.size() && ticks[index + 1].tick == tick.tick + 1;
        const Micros length =
            std::max(tick.duration, followed ? ticks[index + 1].time - tick.time : Micros());
        if (length <= longestTickOf(facts) || !facts.judgesOnServer(tick.time)) {
            continue;
        }
        const TimeRange span{facts.onServer(tick.time), facts.onServer(tick.time) + length};
        Sentence text = say("one tick took {}, where it has {}.", length, period);
        for (const QueueDepth& queue : tick.queues) {
            if (const Sentence note = backlogNote(facts, queue.client, span); !note.empty()) {
                text += note;
                break;
            }
        }
        Occurrence told =
            stallOf(facts, span, std::move(text),
                    facts.cite(facts.server, tick,
                               say("tick {} works for {}", tick.tick.value, tick.duration)));
        // The ticks that it held up come in a rush after it.
        told.ticks = {tick.tick, tick.tick + facts.ticksIn(length)};
        found.push_back(std::move(told));
    }
}

/// Ticks in a row that each overrun a little, and together by as much as a long one.
void findOverruns(const Facts& facts, Occurrences& found) {
    const auto ticks = facts.read<TickTiming>(facts.server, facts.window);
    const Micros period = facts.spanOf(1);
    const auto overruns = [&](const TickTiming& tick) {
        return tick.duration > period && tick.duration <= longestTickOf(facts) &&
               facts.judgesOnServer(tick.time);
    };
    for (std::size_t next = 0; next < ticks.size(); ++next) {
        const std::size_t from = next;
        Micros excess{};
        for (; next < ticks.size() && overruns(ticks[next]); ++next) {
            excess += ticks[next].duration - period;
        }
        if (period + excess <= longestTickOf(facts)) {
            continue;
        }
        const TickTiming& first = ticks[from];
        const TickTiming& last = ticks[next - 1];
        const auto count = static_cast<std::int64_t>(next - from);
        Occurrence told = stallOf(
            facts, {facts.onServer(first.time), facts.onServer(last.time) + last.duration},
            say("it cannot keep up: {} ticks in a row worked for {} on average, where each has {}.",
                count, period + excess / count, period),
            facts.cite(facts.server, first,
                       say("tick {} works for {}", first.tick.value, first.duration)));
        told.ticks = {first.tick, last.tick};
        told.size = toMillis(excess);
        told.impact = 10 * toSeconds(excess);
        found.push_back(std::move(told));
    }
}

} // namespace

Rule stallRule() {
    using enum Cause;
    return {.cause = Stall,
            .name = "stall",
            .causeClass = CauseClass::Network,
            .fix = "Profile the long frame or tick, and shed the backlog that it leaves.",
            .needs = {{SideRole::Client, RecordKind::Frame},
                      {SideRole::Server, RecordKind::TickTiming}},
            .leadsTo = {IntentLate, IntentLost, BufferStarved},
            .scanServer =
                [](const Facts& facts, Occurrences& found) {
                    findLongTicks(facts, found);
                    findOverruns(facts, found);
                },
            .scan =
                [](const Facts& facts, Occurrences& found) {
                    findLongFrames(facts, found);
                    findHeadOfLineStalls(facts, found);
                }};
}

} // namespace syncscope::recorder::diagnosis
