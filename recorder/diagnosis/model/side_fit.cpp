#include "diagnosis/model/side_fit.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// How long after its start the client heard of the promptest tick of a slice.
std::optional<Micros> leastLagOf(const Match& match, const Side& client,
                                 const SliceSummary& slice) {
    std::optional<Micros> least;
    for (const TickMark& mark : slice.ticks) {
        // Beyond the server's records, its ticks' times are only a guess.
        if (match.ticks() && match.ticks()->contains(mark.tick) &&
            covers(match.side(*match.server()), match.timeOfTick(mark.tick))) {
            const Micros lag = client.clock.toMatch(mark.time) - match.timeOfTick(mark.tick);
            least = std::min(least.value_or(lag), lag);
        }
    }
    return least;
}

/// Whether most entities of a view are where the server had them at a tick, counting only those
/// that moved in it. Nothing if none did.
std::optional<bool> showsTick(const AnalysisWindow& window, const ReceivedState& view, Tick tick) {
    int moving = 0;
    int there = 0;
    window.match.rows().forEach(view, [&](EntityView held) {
        const auto place =
            held.row->age == 0 ? worldPosition(window.match, view, held) : std::nullopt;
        const auto now = place ? window.states.position(held.row->id, tick) : std::nullopt;
        const auto before = now ? window.states.position(held.row->id, tick - 1) : std::nullopt;
        if (before && *before != *now) {
            ++moving;
            there += distance(*place, *now) < distance(*before, *now) / 2 ? 1 : 0;
        }
    });
    return moving > 0 ? std::optional(2 * there > moving) : std::nullopt;
}

std::optional<bool> fitsByPackets(const AnalysisWindow& window) {
    std::map<std::pair<Epoch, PacketSeq>, Tick> sent;
    for (const Snapshot& each : window.read<Snapshot>(window.server, window.around(2s))) {
        if (each.packet) {
            // A packet may carry several snapshots, and the newest is the last.
            sent[{each.epoch, *each.packet}] = each.tick;
        }
    }
    std::size_t joined = 0;
    std::size_t same = 0;
    for (const Snapshot& each : window.read<Snapshot>(window.own, window.window)) {
        if (const auto found = each.packet ? sent.find({each.epoch, *each.packet}) : sent.end();
            found != sent.end()) {
            ++joined;
            same += found->second == each.tick ? 1 : 0;
        }
    }
    return joined >= kLeastSamples ? std::optional(4 * same > joined) : std::nullopt;
}

std::optional<bool> fitsByValues(const AnalysisWindow& window) {
    std::size_t atOwnTick = 0;
    std::size_t atOtherTick = 0;
    for (const ReceivedState& view : window.read<ReceivedState>(window.own, window.window)) {
        if (showsTick(window, view, view.tick) == true) {
            ++atOwnTick;
            continue;
        }
        // Without packets, the client's clock is itself placed by its ticks.
        const Tick now = window.tickAt(window.onClient(view.time));
        const std::int64_t reach = window.ticksIn(kFarthestTickOffset);
        for (Tick tick = now - reach; tick <= now + reach && atOtherTick < 4 * kLeastSamples;
             ++tick) {
            if (showsTick(window, view, tick) == true) {
                ++atOtherTick;
                break;
            }
        }
    }
    return atOwnTick + atOtherTick >= kLeastSamples ? std::optional(4 * atOwnTick > atOtherTick)
                                                    : std::nullopt;
}

} // namespace

std::optional<Misfit> findRestart(const Match& match, const Side& side) {
    const auto farBack =
        static_cast<std::int64_t>(side.info.role == SideRole::Server
                                      ? 0
                                      : toSeconds(kLeastRestart) * match.description().tickRate);
    std::optional<Misfit> misfit;
    const TickMark* newest = nullptr;
    for (const SliceSummary& slice : side.slices) {
        for (const TickMark& mark : slice.ticks) {
            if (!misfit && newest != nullptr && mark.tick < newest->tick - farBack) {
                misfit = {Misfit::Kind::TicksRestart,
                          side.clock.toMatch(newest->time) - kMisfitMargin,
                          say("its ticks go back from {} to {}, as at a new map or round",
                              newest->tick.value, mark.tick.value)};
            }
            newest = newest == nullptr || mark.tick > newest->tick ? &mark : newest;
        }
    }
    return misfit;
}

std::optional<Misfit> findUnbridgedStep(const Match& match, const Side& side) {
    for (std::size_t index = 1; index < side.slices.size(); ++index) {
        const SliceSummary& before = side.slices[index - 1];
        const SliceSummary& slice = side.slices[index];
        if (!before.ticks.empty() && !slice.ticks.empty() &&
            before.ticks.back().time - slice.ticks.back().time > kLeastClockStep) {
            return Misfit{Misfit::Kind::ClockStep,
                          side.clock.toMatch(slice.ticks.back().time) - kMisfitMargin,
                          say("its times go back by {}, and not as one clock's do",
                              before.ticks.back().time - slice.ticks.back().time)};
        }
    }
    for (const ClockStep& step : side.clockSteps) {
        // Alone, a side's ticks are all that its times are held against.
        const bool hasPeer = match.server() && side.id != *match.server();
        if (step.kind == ClockStep::Kind::Step &&
            (step.uncertainty ? *step.uncertainty > kLeastClockStep / 4 : hasPeer)) {
            return Misfit{
                Misfit::Kind::ClockStep, step.time - kMisfitMargin,
                say("its clock steps by about {}, and no packets measure that closely", step.size)};
        }
    }
    return std::nullopt;
}

std::optional<Misfit> findClockStep(const Match& match, const Side& client, MatchTime until) {
    const Micros tick = fromSeconds(1 / match.description().tickRate);
    const auto slices = std::span(client.slices);
    for (std::size_t index = 0; match.server() && index < slices.size(); ++index) {
        if (until != kAllTime.last && client.clock.toMatch(slices[index].end) > until) {
            break;
        }
        const auto lag = leastLagOf(match, client, slices[index]);
        if (lag && *lag < -(kLeastClockStep / 2 + 2 * tick) &&
            client.clock.basis != ClockBasis::WallClock) {
            return Misfit{Misfit::Kind::ClockStep, kAllTime.first,
                          say("it hears of ticks {} before the server begins them, so one of the "
                              "two clocks steps, or it counts ticks of its own",
                              -*lag)};
        }
    }
    return std::nullopt;
}

std::optional<bool> usesServerTicks(const AnalysisWindow& window) {
    const auto byPackets = fitsByPackets(window);
    // A game may number a snapshot's packet differently on its two sides.
    const auto byValues = byPackets == true ? std::nullopt : fitsByValues(window);
    return byValues ? byValues : byPackets;
}

} // namespace syncscope::recorder::diagnosis
