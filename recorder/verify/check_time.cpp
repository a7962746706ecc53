// Checks a side's times and ticks: their unit, their order, and what reading had to mend.

#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <map>

namespace syncscope::recorder {
namespace {

std::string_view nameOfTimeUnit(double microsPerUnit) {
    const auto near = [&](double unit) {
        return microsPerUnit > unit / 1.5 && microsPerUnit < unit * 1.5;
    };
    return near(1e6)    ? "its times seem to be seconds"
           : near(1e3)  ? "its times seem to be milliseconds"
           : near(0.1)  ? "its times seem to be units of 100 ns"
           : near(1e-3) ? "its times seem to be nanoseconds"
                        : "";
}

/// Records of one kind and client are made one after another, whatever threads the game has.
void checkTimeOrder(const Match& match, const Side& side, ProblemList& problems) {
    constexpr Micros kLeastSetback = std::chrono::milliseconds(1);
    constexpr std::size_t kLeastSetbacks = 3;
    for (const RecordKind kind :
         {RecordKind::Packet, RecordKind::Snapshot, RecordKind::Intent, RecordKind::ServerState,
          RecordKind::ReceivedState, RecordKind::PredictedState, RecordKind::Frame}) {
        std::size_t setbacks = 0;
        Micros worst{};
        for (const std::size_t slice : sampledSlices(side, kind)) {
            std::map<std::pair<ClientId, Direction>, Time> latest;
            const RecordLog log = match.read(side.id, slice, RecordSet::of({kind}));
            for (const Record& record : log.records()) {
                const auto* packet = std::get_if<Packet>(&record);
                const auto* prediction = std::get_if<PredictedState>(&record);
                if (prediction != nullptr && prediction->replay) {
                    continue; // A replay may carry any time.
                }
                Time& before =
                    latest
                        .try_emplace({clientOf(record),
                                      packet != nullptr ? packet->direction : Direction::Down},
                                     timeOf(record))
                        .first->second;
                setbacks += before - timeOf(record) >= kLeastSetback ? 1 : 0;
                worst = std::max(worst, before - timeOf(record));
                before = timeOf(record);
            }
        }
        if (setbacks >= kLeastSetbacks) {
            problems.add(
                Severity::Mistake, "time-order", side,
                fmt::format("the times of its {} records go back again and again, by up to {:.3g} "
                            "ms; give each record the time of one monotonic clock as it is made",
                            nameOf(kind), toMillis(worst)));
            return;
        }
    }
}

void tellOfClockSteps(const Side& side, ProblemList& problems) {
    for (const ClockStep::Kind kind : {ClockStep::Kind::Stray, ClockStep::Kind::Step}) {
        const auto first = std::ranges::find(side.clockSteps, kind, &ClockStep::kind);
        if (first == side.clockSteps.end()) {
            continue;
        }
        const auto others = std::ranges::count(side.clockSteps, kind, &ClockStep::kind) - 1;
        const std::string when =
            fmt::format("at {:.1f} s{}", toSeconds(first->time.time_since_epoch()),
                        others > 0 ? fmt::format(" (and {} more times)", others) : "");
        const double seconds = std::abs(toSeconds(first->size));
        if (kind == ClockStep::Kind::Stray) {
            problems.add(Severity::Mistake, "stray-time", side,
                         fmt::format("record {} {} has a time that lies {:.1f} s from its "
                                     "neighbours', as from another clock; it is read with theirs",
                                     first->order, when, seconds));
        } else {
            problems.add(
                Severity::Warning, "clock-step", side,
                fmt::format(
                    "its clock steps {} by {:.3f} s {}; later times are read without the step, {}",
                    first->size < Micros(0) ? "back" : "forward", seconds, when,
                    first->uncertainty
                        ? fmt::format("to within {:.0f} ms", toMillis(*first->uncertainty))
                        : "whose size no other side confirms"));
        }
    }
}

void tellOfStrayTick(const Side& side, ProblemList& problems) {
    if (const std::optional<TickMark> stray = side.strayTick) {
        problems.add(Severity::Warning, "stray-tick", side,
                     fmt::format("a record at {:.1f} s has tick {}, far ahead of the ticks around "
                                 "it; records with such ticks are not drawn or judged",
                                 toSeconds(side.clock.toMatch(stray->time).time_since_epoch()),
                                 stray->tick.value));
    }
}

void tellOfPlacedTicks(const Side& side, ProblemList& problems) {
    const TickPlacement& placed = side.tickPlacement;
    const bool isPlaced = placed.basis != TickBasis::Recorded;
    // checkClientStates() tells of the small offsets.
    const bool isFarOff = std::abs(placed.constantOffset.value_or(0)) > kWidestOffset;
    if ((!isPlaced && !isFarOff) || side.info.tickSource != TickSource::Server) {
        return;
    }
    if (placed.constantOffset) {
        problems.add(Severity::Mistake, "tick-offset", side,
                     fmt::format("its tick N is the server's tick N{:+}{}; "
                                 "record the server's tick, or declare the tick source 'own'",
                                 -*placed.constantOffset, isPlaced ? ", and is read as that" : ""));
    } else {
        problems.add(Severity::Warning, "own-ticks", side,
                     "its ticks are not the server's, so they are placed among those as they are "
                     "read; declare the tick source 'own'");
    }
}

/// A wrong declaration gives a steady pace with time to spare. A server that is merely slow shows
/// it in its ticks' work, or in a pace that wavers.
void tellOfTickRate(const Match& match, const Side& server, const ValueStats& microsPerTick,
                    ProblemList& problems) {
    const double tickRate = match.description().tickRate;
    const double ratio = microsPerTick.p50 * tickRate / 1e6;
    std::vector<double> millis;
    forEachSampled<TickTiming>(
        match, server, [&](const TickTiming& tick) { millis.push_back(toMillis(tick.duration)); });
    const ValueStats work = statsOf(std::move(millis));
    const bool isOverworked = ratio > 1 && work.count > 0 && work.mean > 1000 / tickRate;
    const bool wavers = ratio > 1 && microsPerTick.p95 > 1.1 * microsPerTick.p50;

    std::string message = fmt::format("its ticks come at {:.3g} Hz, but the game declares {} Hz",
                                      tickRate / ratio, tickRate);
    if (isOverworked) {
        message += fmt::format("; it cannot keep up, as a tick works for {:.3g} ms", work.mean);
    } else if (wavers) {
        message += "; their pace is uneven, as when a server is short of CPU time";
    } else if (ratio > 1 && work.count == 0) {
        message += "; if the server is merely slow, tick_timing records will show that";
    }
    const bool isMistake = ratio < 1 || (ratio > 1.4 && !isOverworked && !wavers);
    problems.add(isMistake ? Severity::Mistake : Severity::Warning, "tick-rate", server,
                 std::move(message));
}

void checkClockUnit(const Match& match, const Side& side, ProblemList& problems) {
    // Pauses and bursts are rare among spans of twenty ticks, so the median span shows the pace.
    constexpr std::int64_t kSpanTicks = 20;
    std::vector<double> microsPerTick;
    std::optional<TickMark> from;
    for (const SliceSummary& slice : side.slices) {
        for (const TickMark& mark : slice.ticks) {
            if (from && mark.tick - from->tick >= kSpanTicks) {
                microsPerTick.push_back(static_cast<double>((mark.time - from->time).count()) /
                                        static_cast<double>(mark.tick - from->tick));
            }
            from = from && mark.tick >= from->tick && mark.tick - from->tick < kSpanTicks ? from
                                                                                          : mark;
        }
    }
    const ValueStats pace = statsOf(std::move(microsPerTick));
    const double ratio = pace.p50 * match.description().tickRate / 1e6;
    const std::string_view unit = nameOfTimeUnit(1 / ratio);
    // A client hears of ticks only as fast as its link lets it.
    const bool isOff =
        side.info.role == SideRole::Server && pace.count >= 3 && (ratio < 0.87 || ratio > 1.15);
    if (pace.count > 0 && !unit.empty() && (pace.count >= 2 || ratio < 1)) {
        problems.add(Severity::Mistake, "time-unit", side,
                     fmt::format("{}; they must be microseconds", unit));
    } else if (isOff) {
        tellOfTickRate(match, side, pace, problems);
    }
}

} // namespace

void checkTime(const Match& match, const Side& side, ProblemList& problems) {
    checkClockUnit(match, side, problems);
    checkTimeOrder(match, side, problems);
    tellOfClockSteps(side, problems);
    tellOfStrayTick(side, problems);
    tellOfPlacedTicks(side, problems);
}

} // namespace syncscope::recorder
