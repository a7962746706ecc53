#include <syncscope/recorder/analysis/tuning.hpp>

#include "analysis/buffer_replay.hpp"
#include "analysis/progress_steps.hpp"
#include "analysis/server_state_index.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/rounds.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostDelays = 1000;
constexpr Micros kSkewInterval = 97ms; ///< Out of step with any usual snapshot rate.
constexpr std::int64_t kMostSkewMoments = 25'013;

void addSums(BufferReplay& all, const BufferReplay& replay) {
    all.frames += replay.frames;
    all.framesWithDepth += replay.framesWithDepth;
    all.recordedStarved += replay.recordedStarved;
    for (std::size_t index = 0; index < all.sums.size(); ++index) {
        const DelaySums& one = replay.sums[index];
        DelaySums& sum = all.sums[index];
        sum = {sum.starved + one.starved, sum.viewDelayMs + one.viewDelayMs, sum.error + one.error,
               sum.errors + one.errors};
    }
}

void addLaterRound(BufferReplays& all, const BufferReplays& later) {
    for (const BufferReplay& replay : later.clients) {
        const auto place =
            std::ranges::lower_bound(all.clients, replay.client, {}, &BufferReplay::client);
        if (place == all.clients.end() || place->client != replay.client) {
            all.clients.insert(place, replay);
            continue;
        }
        addSums(*place, replay);
        // Nothing is concluded between two arrivals of different epochs.
        place->arrivals.push_back(place->arrivals.back());
        ++place->arrivals.back().epoch.value;
        std::ranges::copy(replay.arrivals, std::back_inserter(place->arrivals));
    }
    std::ranges::copy_if(later.notes, std::back_inserter(all.notes), [&](const std::string& note) {
        return std::ranges::count(all.notes, note) == 0;
    });
}

TuningCurve curveOfReplay(const BufferReplay& replay, std::span<const Micros> delays, double goal) {
    const auto frames = static_cast<double>(replay.frames);
    TuningCurve curve{
        .client = replay.client, .frames = replay.frames, .transit = replay.medianTransit()};
    if (replay.framesWithDepth > 0) {
        curve.recordedStarvedShare = static_cast<double>(replay.recordedStarved) /
                                     static_cast<double>(replay.framesWithDepth);
    }
    for (std::size_t index = 0; index < delays.size(); ++index) {
        const DelaySums& sums = replay.sums[index];
        curve.points.push_back(
            {.delay = delays[index],
             .starvedShare = static_cast<double>(sums.starved) / frames,
             .interpolationError =
                 sums.errors > 0 ? std::optional(sums.error / static_cast<double>(sums.errors))
                                 : std::nullopt,
             .viewDelay = fromSeconds(sums.viewDelayMs / frames / 1000)});
        if (!curve.recommended && curve.points.back().starvedShare <= goal) {
            curve.recommended = delays[index];
        }
    }
    return curve;
}

void addViewSkew(TuningCurve& overall, const std::vector<BufferReplay>& replays,
                 std::span<const Micros> delays) {
    std::vector<Micros> sums(delays.size());
    std::int64_t moments = 0;
    const std::vector<TickArrival>& longest =
        std::ranges::max_element(replays, {}, &BufferReplay::frames)->arrivals;
    const Micros interval =
        std::max(kSkewInterval, (longest.back().time - longest.front().time) / kMostSkewMoments);
    for (MatchTime time = longest.front().time; time < longest.back().time; time += interval) {
        // Each client's base, and its newest tick's age.
        std::vector<std::pair<Micros, Micros>> views;
        for (const BufferReplay& replay : replays) {
            const auto held = replay.by(time);
            if (!held.empty() && held.size() < replay.arrivals.size() &&
                replay.arrivals[held.size()].epoch == held.back().epoch &&
                time - held.back().time < kLongestSilence) {
                views.emplace_back(held.back().base, time - held.back().tickTime);
            }
        }
        moments += views.size() >= 2 ? 1 : 0;
        for (std::size_t index = 0; views.size() >= 2 && index < delays.size(); ++index) {
            const auto behind = [&](const std::pair<Micros, Micros>& view) {
                return std::max(view.first + delays[index], view.second);
            };
            const auto [least, most] = std::ranges::minmax(views, {}, behind);
            sums[index] += behind(most) - behind(least);
        }
    }
    for (std::size_t index = 0; moments > 0 && index < delays.size(); ++index) {
        overall.points[index].viewSkew = sums[index] / moments;
    }
}

Tuning tuningOfReplays(const Match& match, BufferReplays replays, const TuningOptions& options,
                       std::span<const Micros> delays) {
    if (replays.clients.empty()) {
        throw Error("there is nothing to replay: no client recorded snapshots in that range; "
                    "add a client's file");
    }
    Tuning tuning{.unit = positionUnitOf(match.description()), .notes = std::move(replays.notes)};
    BufferReplay all{.client = kNoClient, .sums = std::vector<DelaySums>(delays.size())};
    std::vector<Micros> transits;
    for (const BufferReplay& replay : replays.clients) {
        tuning.clients.push_back(curveOfReplay(replay, delays, options.goal));
        transits.push_back(tuning.clients.back().transit);
        addSums(all, replay);
    }
    tuning.overall = curveOfReplay(all, delays, options.goal);
    tuning.overall.transit = medianOf(transits);
    addViewSkew(tuning.overall, replays.clients, delays);
    if (!match.server()) {
        tuning.notes.emplace_back("Without the server's file there is no interpolation error, "
                                  "and transit time is measured from the fastest snapshots.");
    } else if (options.basis == DelayBasis::ServerClock) {
        tuning.notes.emplace_back("Delays behind the server's clock assume that the shortest "
                                  "transit time is the same in both directions.");
    }
    return tuning;
}

} // namespace

Tuning tune(const Match& match, const TuningOptions& options) {
    if (options.step <= Micros(0) || options.longest < Micros(0) ||
        options.longest / options.step > kMostDelays) {
        throw UsageError(
            fmt::format("the delays need a step above 0, and at most {} steps", kMostDelays));
    }
    if (!(options.goal >= 0 && options.goal <= 1)) {
        throw UsageError("the goal is a share of frames, from 0 to 100%");
    }
    std::vector<Micros> delays;
    for (Micros delay{}; delay <= options.longest; delay += options.step) {
        delays.push_back(delay);
    }
    BufferReplays all;
    const auto rounds = static_cast<double>(match.rounds().size());
    double done = 0;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        TuningOptions own = options;
        own.ticks = options.time ? ticksDuring(round, *options.time) : options.ticks;
        own.progress = stageOf(options.progress, done / rounds, (done + 1) / rounds);
        ++done;
        if (!options.time || own.ticks) {
            addLaterRound(all, replayBuffers(round, own, delays));
        }
    }
    return tuningOfReplays(match, std::move(all), options, delays);
}

} // namespace syncscope::recorder
