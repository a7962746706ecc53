// stall: a stream that waits for a lost segment.

#include "diagnosis/rules/stall_head_of_line.hpp"

#include "analysis/stream_stalls.hpp"

#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// Whether a side did what it does all the time in the middle of a span too, if that is known. One
/// that hangs reads nothing, which is no fault of the link.
template <class R>
bool keptRunning(const Facts& facts, std::optional<SideId> side, TimeRange span) {
    const Micros margin = (span.last - span.first) / 8;
    return !facts.recorded(side, kKindOf<R>, span) ||
           facts.first<R>(side, widened(span, -margin, -margin));
}

/// A server that catches up runs tick after tick, and reads nothing between them.
bool wasBusyWithTicks(const Facts& facts, TimeRange span) {
    Micros busy{};
    const Micros length = span.last - span.first;
    for (const TickTiming& tick : facts.read<TickTiming>(facts.server, widened(span, length, {}))) {
        const MatchTime start = facts.onServer(tick.time);
        busy += std::max(Micros(),
                         std::min(start + tick.duration, span.last) - std::max(start, span.first));
    }
    return busy > length * 3 / 4;
}

} // namespace

void findHeadOfLineStalls(const Facts& facts, Occurrences& found) {
    if (!facts.server || !facts.own || !isStream(facts.match, facts.client)) {
        return;
    }
    for (const Direction way : {Direction::Down, Direction::Up}) {
        const bool down = way == Direction::Down;
        const auto receiver = down ? facts.own : facts.server;
        for (const StreamStall& stall :
             stallsOf(facts.index.records, facts.client, way, facts.window)) {
            const auto arrival = facts.first<Packet>(
                receiver, widened({stall.held.last, stall.held.last}, 1ms, 1ms),
                [&](const Packet& each) {
                    return each.direction == way && each.sequence == stall.head.sequence;
                });
            if (!arrival || !(down ? keptRunning<Frame>(facts, receiver, stall.held)
                                   : keptRunning<TickTiming>(facts, receiver, stall.held) &&
                                         !wasBusyWithTicks(facts, stall.held))) {
                continue;
            }
            found.push_back(
                {.cause = Cause::Stall,
                 .ticks = {facts.tickAt(stall.head.time), facts.tickAt(stall.held.last)},
                 .time = stall.held.first,
                 .size = toMillis(stall.length()),
                 .unit = "ms",
                 .impact = 5 * toSeconds(stall.length()),
                 .text = say("the stream to the {} delivered nothing for {}, as when it waits for "
                             "a lost segment (head-of-line blocking). No message was lost.",
                             down ? "client" : "server", stall.length()),
                 .evidence = {facts.cite(receiver, *arrival,
                                         say("message {} arrives {} after it was sent",
                                             stall.head.sequence->value, *stall.head.transit()))},
                 .advice = kHeadOfLineAdvice,
                 .variant = "head-of-line"});
        }
    }
}

} // namespace syncscope::recorder::diagnosis
