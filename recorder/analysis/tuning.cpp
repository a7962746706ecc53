#include <syncscope/recorder/analysis/tuning.hpp>

#include "analysis/progress_steps.hpp"
#include "analysis/server_state_index.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/rounds.hpp>

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Longer than the silence that a connection survives.
constexpr Micros kLongestSilence = 20s;
constexpr std::int64_t kMostDelays = 1000;
/// The interpolation error costs far more than the rest, so it is taken from a sample.
constexpr std::size_t kSampledFrames = 600;
constexpr std::size_t kSampledEntities = 8;
constexpr Micros kSkewInterval = 97ms; ///< Out of step with any usual snapshot rate.
constexpr std::int64_t kMostSkewMoments = 25'013;

/// A snapshot that moved the client's newest tick on.
struct TickArrival {
    MatchTime time;
    Tick tick;
    MatchTime tickTime;
    Epoch epoch;
    Micros base{}; ///< What the delays are counted from, until the next.
};

struct DelaySums {
    std::size_t starved = 0;
    double viewDelayMs = 0;
    double error = 0;
    std::size_t errors = 0;
};

/// One client's arrivals, and what its frames would have been at each delay.
struct BufferReplay {
    ClientId client;
    std::vector<TickArrival> arrivals;
    Micros transit{};
    std::size_t frames = 0;
    std::size_t framesWithDepth = 0;
    std::size_t recordedStarved = 0;
    std::vector<DelaySums> sums;

    /// The arrivals up to a moment.
    [[nodiscard]] std::span<const TickArrival> by(MatchTime time) const {
        return {arrivals.begin(), std::ranges::upper_bound(arrivals, time, {}, &TickArrival::time)};
    }
};

std::vector<TickArrival> tickArrivals(const Match& match, const ClientInfo& client,
                                      TimeRange range) {
    std::vector<TickArrival> arrivals;
    const auto add = [&](const auto& record, MatchTime time) {
        if (arrivals.empty() ||
            (time >= arrivals.back().time && record.tick > arrivals.back().tick)) {
            arrivals.push_back({time, record.tick, match.timeOfTick(record.tick), record.epoch});
        }
    };
    forEachCovered<Snapshot>(match, client.sides, range,
                             [&](const Snapshot& snapshot, MatchTime time) {
                                 if (snapshot.outcome == SnapshotOutcome::Applied) {
                                     add(snapshot, time);
                                 }
                             });
    if (arrivals.empty()) {
        forEachCovered<ReceivedState>(match, client.sides, range, add);
    }
    return arrivals;
}

/// A client knows its transit only from the snapshots so far, and follows it as it changes.
void followTransit(std::vector<TickArrival>& arrivals, const std::vector<Micros>& transits) {
    constexpr std::ptrdiff_t kRecent = 64;
    for (std::ptrdiff_t index = 0; index < std::ssize(arrivals); ++index) {
        const auto end = transits.begin() + index + 1;
        arrivals[index].base = medianOf(std::vector(end - std::min(index + 1, kRecent), end));
    }
}

/// A side's setting `buffer`, such as "100 ms".
std::optional<Micros> bufferSettingOf(const Side& side) {
    const auto setting = side.info.settings.find("buffer");
    if (setting == side.info.settings.end() || !setting->second.ends_with(" ms")) {
        return std::nullopt;
    }
    const char* end = setting->second.data() + setting->second.size() - 3;
    double millis = 0;
    const auto parsed = std::from_chars(setting->second.data(), end, millis);
    return parsed.ec == std::errc() && parsed.ptr == end && millis >= 0 &&
                   millis <= toMillis(kLongestSilence)
               ? std::optional(fromSeconds(millis / 1000))
               : std::nullopt;
}

/// How far a linear blend of the snapshots at hand would be from the server's path.
std::optional<double> blendError(ServerStateIndex& states, std::span<const TickArrival> held,
                                 EntityId entity, double render) {
    const auto next = std::ranges::upper_bound(held, render, {}, [](const TickArrival& each) {
        return static_cast<double>(each.tick.value);
    });
    if (next == held.begin()) {
        return std::nullopt;
    }
    const Tick from = (next - 1)->tick;
    const Tick to = next == held.end() ? from : next->tick;
    const Tick whole = wholeTick(render);
    for (Tick tick = from + 1; tick <= std::max(to, whole + 1); ++tick) {
        const EntityView* row = states.find(entity, tick);
        if (row == nullptr || (row->row->flags & kJumpFlags) != 0) {
            return std::nullopt;
        }
    }
    const auto start = states.position(entity, from);
    const auto end = states.position(entity, to);
    const auto before = states.position(entity, whole);
    const auto after = states.position(entity, whole + 1);
    if (!start || !end || !before || !after) {
        return std::nullopt;
    }
    const double share =
        to == from ? 0
                   : (render - static_cast<double>(from.value)) / static_cast<double>(to - from);
    return distance(between(*start, *end, share),
                    between(*before, *after, render - static_cast<double>(whole.value)));
}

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

Micros transitOf(const BufferReplay& replay) {
    std::vector<Micros> transits;
    for (const TickArrival& arrival : replay.arrivals) {
        transits.push_back(arrival.time - arrival.tickTime);
    }
    return medianOf(transits);
}

/// Replays one round.
class BufferTuner {
public:
    BufferTuner(Match match, TuningOptions options)
        : match_(std::move(match)), options_(std::move(options)), states_(match_) {
        for (Micros delay{}; delay <= options_.longest; delay += options_.step) {
            delays_.push_back(delay);
        }
        std::ranges::transform(match_.sides(), std::back_inserter(buffers_), bufferSettingOf);
        asked_ = options_.ticks ? TimeRange{match_.timeOfTick(options_.ticks->first),
                                            match_.timeOfTick(options_.ticks->last + 1)}
                                : match_.range();
    }

    void replay(const ClientInfo& client, double doneBefore, double shareOfWork) {
        const TimeRange steady = steadyTimeOf(match_, client.id);
        range_ = {std::max(asked_.first, steady.first), std::min(asked_.last, steady.last)};
        const TimeRange heard{std::max(range_.first - 5s, steady.first - 1s), range_.last};
        BufferReplay replay{.client = client.id,
                            .arrivals = tickArrivals(match_, client, heard),
                            .sums = std::vector<DelaySums>(delays_.size())};
        std::vector<Micros> transits;
        for (const TickArrival& arrival : replay.arrivals) {
            transits.push_back(arrival.time - arrival.tickTime);
        }
        replay.transit = transitOf(replay);
        if (options_.basis == DelayBasis::Transit) {
            followTransit(replay.arrivals, transits);
        }

        const Micros length =
            std::max<Micros>(std::min(range_.last, match_.range().last) - range_.first, 1s);
        MatchTime nextSample = range_.first;
        forEachCovered<Frame>(
            match_, client.sides, range_, [&](const Frame& frame, MatchTime time) {
                const bool sampled = time >= nextSample;
                if (sampled) {
                    nextSample = time + length / kSampledFrames;
                    if (options_.progress &&
                        !options_.progress(doneBefore + shareOfWork *
                                                            toSeconds(time - range_.first) /
                                                            toSeconds(length))) {
                        throw Cancelled();
                    }
                }
                addFrame(replay, frame, time, sampled);
            });
        if (replay.frames == 0 && !replay.arrivals.empty()) {
            assumeFrames(replay);
        }
        if (replay.frames > 0) {
            replays_.push_back(std::move(replay));
        }
    }

    /// Adds the replays of a later round.
    void take(const BufferTuner& later) {
        for (const BufferReplay& replay : later.replays_) {
            const auto place =
                std::ranges::lower_bound(replays_, replay.client, {}, &BufferReplay::client);
            if (place == replays_.end() || place->client != replay.client) {
                replays_.insert(place, replay);
                continue;
            }
            addSums(*place, replay);
            // Nothing is concluded between two arrivals of different epochs.
            place->arrivals.push_back(place->arrivals.back());
            ++place->arrivals.back().epoch.value;
            std::ranges::copy(replay.arrivals, std::back_inserter(place->arrivals));
            place->transit = transitOf(*place);
        }
        std::ranges::copy_if(
            later.notes_, std::back_inserter(notes_),
            [&](const std::string& note) { return std::ranges::count(notes_, note) == 0; });
    }

    Tuning result() && {
        if (replays_.empty()) {
            throw Error("there is nothing to replay: no client recorded snapshots in that range; "
                        "add a client's file");
        }
        Tuning tuning{.unit = positionUnitOf(match_.description()), .notes = std::move(notes_)};
        BufferReplay all{.client = kNoClient, .sums = std::vector<DelaySums>(delays_.size())};
        std::vector<Micros> transits;
        for (const BufferReplay& replay : replays_) {
            tuning.clients.push_back(curveOf(replay));
            transits.push_back(replay.transit);
            addSums(all, replay);
        }
        all.transit = medianOf(transits);
        tuning.overall = curveOf(all);
        addSkew(tuning.overall);
        if (!match_.server()) {
            tuning.notes.emplace_back("Without the server's file there is no interpolation error, "
                                      "and transit time is measured from the fastest snapshots.");
        } else if (options_.basis == DelayBasis::ServerClock) {
            tuning.notes.emplace_back("Delays behind the server's clock assume that the shortest "
                                      "transit time is the same in both directions.");
        }
        return tuning;
    }

private:
    void addFrame(BufferReplay& replay, const Frame& frame, MatchTime time, bool sampled) {
        const auto held = replay.by(time);
        const auto side = match_.sideOf(replay.client, time);
        // A recorder's gap would pass for starvation.
        if (held.empty() || held.back().epoch != frame.epoch ||
            (!match_.recorded(*side, RecordKind::Snapshot, {held.back().time, time}) &&
             !match_.recorded(*side, RecordKind::ReceivedState, {held.back().time, time}))) {
            return;
        }
        ++replay.frames;
        replay.framesWithDepth += frame.bufferDepth ? 1 : 0;
        replay.recordedStarved += frame.bufferDepth && *frame.bufferDepth < Micros(0) ? 1 : 0;
        const Micros age = time - held.back().tickTime;
        const Micros base = baseOf(frame, *side, time, held.back());
        for (std::size_t index = 0; index < delays_.size(); ++index) {
            const Micros behind = base + delays_[index];
            replay.sums[index].starved += age > behind ? 1 : 0;
            replay.sums[index].viewDelayMs += toMillis(std::max(age, behind));
        }
        if (sampled && match_.server() && age < kLongestSilence) {
            addErrors(replay, frame, time, held);
        }
    }

    /// What a frame's delay counts from. One with a fixed buffer of known length shows the client's
    /// own estimate of transit.
    [[nodiscard]] Micros baseOf(const Frame& frame, SideId side, MatchTime time,
                                const TickArrival& newest) const {
        const auto& buffer = buffers_[side.value];
        if (options_.basis == DelayBasis::Transit && buffer &&
            frame.bufferMode == BufferMode::Fixed && frame.renderTick) {
            return time - match_.timeOfTick(*frame.renderTick) - *buffer;
        }
        return newest.base;
    }

    void addErrors(BufferReplay& replay, const Frame& frame, MatchTime time,
                   std::span<const TickArrival> held) {
        states_.trim(held.back().tick - static_cast<std::int64_t>(match_.description().tickRate));
        const std::vector<EntityId> own = controlledBy(match_, replay.client, time);
        const std::size_t stride = frame.rows.size() / kSampledEntities + 1;
        for (std::size_t index = 0; index < delays_.size(); ++index) {
            const double render = match_.tickAt(time - held.back().base - delays_[index]);
            for (std::size_t row = replay.frames % stride; row < frame.rows.size(); row += stride) {
                const EntityId entity = frame.rows[row].id;
                const auto error = std::ranges::count(own, entity) == 0
                                       ? blendError(states_, held, entity, render)
                                       : std::nullopt;
                replay.sums[index].error += error.value_or(0);
                replay.sums[index].errors += error ? 1 : 0;
            }
        }
    }

    void assumeFrames(BufferReplay& replay) {
        notes_.push_back(fmt::format("Client {} recorded no frames, so 60 a second are assumed.",
                                     match_.names().of(replay.client)));
        for (auto each = replay.arrivals.begin(); each + 1 != replay.arrivals.end(); ++each) {
            constexpr Micros kFrame = 16'667us;
            const MatchTime first((each->time.time_since_epoch() + kFrame - 1us) / kFrame * kFrame);
            for (MatchTime time = first;
                 time < std::min((each + 1)->time, each->time + kLongestSilence); time += kFrame) {
                if (range_.contains(time)) {
                    addFrame(replay, Frame{.epoch = each->epoch}, time, false);
                }
            }
        }
    }

    [[nodiscard]] TuningCurve curveOf(const BufferReplay& replay) const {
        const auto frames = static_cast<double>(replay.frames);
        TuningCurve curve{
            .client = replay.client, .frames = replay.frames, .transit = replay.transit};
        if (replay.framesWithDepth > 0) {
            curve.recordedStarvedShare = static_cast<double>(replay.recordedStarved) /
                                         static_cast<double>(replay.framesWithDepth);
        }
        for (std::size_t index = 0; index < delays_.size(); ++index) {
            const DelaySums& sums = replay.sums[index];
            curve.points.push_back(
                {.delay = delays_[index],
                 .starvedShare = static_cast<double>(sums.starved) / frames,
                 .interpolationError =
                     sums.errors > 0 ? std::optional(sums.error / static_cast<double>(sums.errors))
                                     : std::nullopt,
                 .viewDelay = fromSeconds(sums.viewDelayMs / frames / 1000)});
            if (!curve.recommended && curve.points.back().starvedShare <= options_.goal) {
                curve.recommended = delays_[index];
            }
        }
        return curve;
    }

    void addSkew(TuningCurve& overall) const {
        std::vector<Micros> sums(delays_.size());
        std::int64_t moments = 0;
        const std::vector<TickArrival>& longest =
            std::ranges::max_element(replays_, {}, &BufferReplay::frames)->arrivals;
        const Micros interval = std::max(
            kSkewInterval, (longest.back().time - longest.front().time) / kMostSkewMoments);
        for (MatchTime time = longest.front().time; time < longest.back().time; time += interval) {
            std::vector<std::pair<Micros, Micros>>
                views; // Each client's base, and its newest tick's age.
            for (const BufferReplay& replay : replays_) {
                const auto held = replay.by(time);
                if (!held.empty() && held.size() < replay.arrivals.size() &&
                    replay.arrivals[held.size()].epoch == held.back().epoch &&
                    time - held.back().time < kLongestSilence) {
                    views.emplace_back(held.back().base, time - held.back().tickTime);
                }
            }
            moments += views.size() >= 2 ? 1 : 0;
            for (std::size_t index = 0; views.size() >= 2 && index < delays_.size(); ++index) {
                const auto behind = [&](const std::pair<Micros, Micros>& view) {
                    return std::max(view.first + delays_[index], view.second);
                };
                const auto [least, most] = std::ranges::minmax(views, {}, behind);
                sums[index] += behind(most) - behind(least);
            }
        }
        for (std::size_t index = 0; moments > 0 && index < delays_.size(); ++index) {
            overall.points[index].viewSkew = sums[index] / moments;
        }
    }

    Match match_;
    TuningOptions options_;
    ServerStateIndex states_;
    TimeRange asked_;
    TimeRange range_; ///< For the client that is being replayed.
    std::vector<Micros> delays_;
    std::vector<std::optional<Micros>> buffers_; ///< By side.
    std::vector<BufferReplay> replays_;
    std::vector<std::string> notes_;
};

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
    BufferTuner all(match, options);
    const auto rounds = static_cast<double>(match.rounds().size());
    double done = 0;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        TuningOptions own = options;
        own.ticks = options.time ? ticksDuring(round, *options.time) : options.ticks;
        own.progress = stageOf(options.progress, done / rounds, (done + 1) / rounds);
        ++done;
        if (options.time && !own.ticks) {
            continue;
        }
        std::vector<const ClientInfo*> clients;
        for (const ClientInfo& client : round.clients()) {
            if (!client.sides.empty() &&
                (options.clients.empty() || std::ranges::count(options.clients, client.id) > 0)) {
                clients.push_back(&client);
            }
        }
        BufferTuner tuner(round, own);
        for (std::size_t index = 0; index < clients.size(); ++index) {
            const double share = 1 / static_cast<double>(clients.size());
            tuner.replay(*clients[index], static_cast<double>(index) * share, share);
        }
        all.take(tuner);
    }
    return std::move(all).result();
}

} // namespace syncscope::recorder
