#include "diagnosis/model/side_fit.hpp"

#include "analysis/sure_ticks.hpp"
#include "read/ticks/only_predicts.hpp"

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

} // namespace

std::optional<Misfit> findRestart(const Match& match, const Side& side) {
    const auto farBack =
        static_cast<std::int64_t>(toSeconds(kLeastRestart) * match.description().tickRate);
    std::optional<Misfit> misfit;
    const TickMark* newest = nullptr;
    for (const SliceSummary& slice : side.slices) {
        if (!slice.ticks.empty()) {
            const TickMark& mark = slice.ticks.back();
            if (!misfit && newest != nullptr && mark.tick < newest->tick - farBack) {
                misfit = {Misfit::Kind::TicksRestart,
                          side.clock.toMatch(newest->time) - kMisfitMargin,
                          say("its ticks go back from {} to {} within a round, as if they wrap",
                              newest->tick.value, mark.tick.value)};
            }
            newest = newest == nullptr || mark.tick > newest->tick ? &mark : newest;
        }
    }
    return misfit;
}

std::optional<Misfit> findTickLeap(const Side& side) {
    const TickMark* before = nullptr;
    for (const SliceSummary& slice : side.slices) {
        for (const TickMark& mark : slice.ticks) {
            if (before != nullptr &&
                static_cast<double>(mark.tick - before->tick) >
                    kMaxTickRate * (1 + std::max(0.0, toSeconds(mark.time - before->time))) &&
                covers(side, side.clock.toMatch(before->time))) {
                return Misfit{
                    Misfit::Kind::TicksLeap,
                    side.clock.toMatch(std::min(before->time, mark.time)) - kMisfitMargin,
                    say("its ticks leap from {} to {}, where it records no start of a round",
                        before->tick.value, mark.tick.value)};
            }
            before = before == nullptr || mark.tick > before->tick ? &mark : before;
        }
    }
    return std::nullopt;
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
                              "two clocks steps",
                              -*lag)};
        }
    }
    return std::nullopt;
}

std::optional<Misfit> findUnsureTicks(const Match& match, const Side& client) {
    const TickPlacement& placement = client.tickPlacement;
    // Wrong predictions confirm no tick. StatePairs, which alone judges such a client, goes by its
    // changes of course and allows for the doubt.
    if (hasSureTicks(client) || onlyPredicts(client)) {
        return std::nullopt;
    }
    // Packets place snapshots, and say nothing of what a client does ahead of the server.
    const bool predictionsAreUnsure =
        placement.basis == TickBasis::Packets &&
        std::ranges::any_of(client.slices, [](const SliceSummary& each) {
            return each.count(RecordKind::PredictedState) > 0;
        });
    return Misfit{
        Misfit::Kind::OwnTicks, kAllTime.first,
        placement.basis != TickBasis::Recorded && match.server()
            ? say("it does not have the server's ticks, and those worked out for it may be "
                  "off by {}. Recording {} would settle them",
                  std::llround(placement.uncertaintyTicks),
                  predictionsAreUnsure
                      ? "each prediction's input number, and the server's intent_applied records,"
                      : "the packet or the last input of each snapshot on both sides")
        : placement.constantOffset
            ? say("what it recorded for a tick is the server's state of {} ticks {}",
                  std::abs(*placement.constantOffset),
                  *placement.constantOffset > 0 ? "earlier" : "later")
            : say("it does not have the server's ticks, and only the server's file can place its "
                  "records")};
}

} // namespace syncscope::recorder::diagnosis
