// congestion: delay grows because more is sent than the link carries.

#include "diagnosis/facts/input_fates.hpp"
#include "diagnosis/facts/rising_delay.hpp"
#include "diagnosis/facts/traffic.hpp"
#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::recorder::diagnosis {
namespace {

/// A narrow link lets packets through one by one. A stream that waits for a resend lets them
/// through all at once, and a few such stalls in a row raise the least delay too.
struct LinkDelay : RisingDelay {
    void noteArrival(MatchTime arrived, Micros delay) {
        constexpr Micros kTogether = 5ms;
        if (!burst || arrived - burst->first > kTogether) {
            burst = {arrived, delay};
        } else if (burst->second - delay >= kHeldTogether) {
            longestStall =
                std::max(lastStall >= since ? longestStall : Micros(), burst->second - delay);
            lastStall = arrived;
        }
    }

    /// On a stream that is known for one, stalls may follow one another for any time. They keep the
    /// delay about as high as they are long, and a queue grows beyond that.
    [[nodiscard]] bool mayBeStalls(MatchTime now, bool onStream) const {
        return lastStall >= since &&
               (now - since < kLongestResends || (onStream && top - floor <= 2 * longestStall));
    }

    std::optional<std::pair<MatchTime, Micros>> burst; ///< Its first arrival, and that one's delay.
    MatchTime lastStall = kAllTime.first;
    Micros longestStall{}; ///< Of those since the delay began to rise.
};

struct LinkDelays {
    LinkDelay down;
    LinkDelay up;
    LinkDelay roundTrip; ///< For a client whose own side is missing.
};

/// Such as " The server sent 20.1 kB/s, and 6.00 kB/s arrived."
Sentence ratesText(const Facts& facts, Direction direction, TimeRange range) {
    const bool down = direction == Direction::Down;
    const PacketCount sent = countPackets(facts, down ? facts.server : facts.own, direction, range);
    const PacketCount got = countPackets(facts, down ? facts.own : facts.server, direction, range);
    if (sent.packets == 0 || got.packets == 0 || sent.bytesPerSecond() <= got.bytesPerSecond()) {
        return {};
    }
    return say(" The {} sent {} kB/s, and {} kB/s arrived.", down ? "server" : "client",
               Amount{sent.bytesPerSecond() / 1000}, Amount{got.bytesPerSecond() / 1000});
}

/// `cite()` gives the record whose delay this is.
void followDelay(const Facts& facts, LinkDelay& delay, std::optional<Direction> direction,
                 MatchTime time, Micros sample, const std::function<Citation()>& cite,
                 Occurrences& found) {
    // A clock that drifts raises a delay too, but far more slowly than a queue that fills.
    constexpr int kLongestPerRise = 100;
    delay.noteArrival(direction == Direction::Up ? time + sample : time, sample);
    if (!delay.add(time, sample) || !delay.roseBy(kCongestionRise) ||
        (!delay.told && (delay.mayBeStalls(time, isStream(facts.match, facts.client)) ||
                         time - delay.since > kLongestPerRise * (delay.top - delay.floor)))) {
        return;
    }
    const Micros rise = delay.top - delay.floor;
    found.push_back(
        {.cause = Cause::Congestion,
         .ticks = {facts.tickAt(delay.since - std::min<Micros>(rise, 2s)), facts.tickAt(time)},
         .time = time,
         .size = toMillis(rise),
         .unit = "ms",
         .impact = 10,
         .continues = std::exchange(delay.told, true),
         .text = say("the least {} rose step by step by {} in {}, as when a queue fills.{}",
                     !direction                     ? "round trip"
                     : direction == Direction::Down ? "delay to the client"
                                                    : "delay to the server",
                     rise, time - delay.since,
                     direction ? ratesText(facts, *direction,
                                           {std::max(delay.since, time - kHorizon), time})
                               : ""),
         .evidence = {cite()},
         .at = facts.tickAt(time),
         .worsens = true});
}

void findCongestion(const Facts& facts, Occurrences& found) {
    auto& delays = facts.memory<LinkDelays>();
    for (const Snapshot& each : facts.read<Snapshot>(facts.own, facts.window)) {
        const MatchTime time = facts.onClient(each.time);
        // Without the server's side, a slow server would look the same.
        if (facts.server && facts.match.ticks() && facts.match.ticks()->contains(each.tick)) {
            followDelay(
                facts, delays.down, Direction::Down, time, time - facts.match.timeOfTick(each.tick),
                [&] {
                    return facts.cite(facts.own, each,
                                      say("the snapshot of tick {} arrives {} after that tick",
                                          each.tick.value,
                                          time - facts.match.timeOfTick(each.tick)));
                },
                found);
        }
    }
    for (const Intent& each :
         facts.read<Intent>(facts.server ? facts.own : std::nullopt, facts.window)) {
        const MatchTime made = facts.onClient(each.time);
        if (const auto arrived = facts.once<InputFates>().arrivalOf(each.epoch, each.sequence)) {
            followDelay(
                facts, delays.up, Direction::Up, made, *arrived - made,
                [&] {
                    return facts.cite(facts.own, each,
                                      say("input {} takes {} to reach the server",
                                          each.sequence.value, *arrived - made));
                },
                found);
        }
    }
    std::optional<Tick> acked;
    for (const Ack& each :
         facts.read<Ack>(facts.own ? std::nullopt : facts.server, facts.around(1s))) {
        // An ack that brings no news only says that nothing came.
        if (each.direction == Direction::Up && each.ackedSnapshot &&
            std::exchange(acked, each.ackedSnapshot).value_or(*each.ackedSnapshot) <
                each.ackedSnapshot &&
            facts.judgesOnServer(each.time)) {
            const MatchTime time = facts.onServer(each.time);
            const Micros trip = time - facts.match.timeOfTick(*acked);
            followDelay(
                facts, delays.roundTrip, std::nullopt, time, trip,
                [&] {
                    return facts.cite(facts.server, each,
                                      say("tick {} is acked after {}", acked->value, trip));
                },
                found);
        }
    }
}

} // namespace

Rule congestionRule() {
    using enum Cause;
    return {.cause = Congestion,
            .name = "congestion",
            .causeClass = CauseClass::Network,
            .fix = "Send less while the delay grows or acks are missing: fewer snapshots, and no "
                   "full states. A longer jitter buffer does not help.",
            .needs = {{SideRole::Client, RecordKind::Snapshot}},
            .leadsTo = {IntentBacklog, ClockBehind, BufferStarved, IntentLate, IntentLost,
                        RewindClamped, NotReplicated, Unexplained},
            .pause = kLongPause,
            .scan = findCongestion};
}

} // namespace syncscope::recorder::diagnosis
