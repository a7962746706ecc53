#include "analysis/buffer_replay.hpp"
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

/// The interpolation error costs far more than the rest, so it is taken from a sample.
constexpr std::size_t kSampledFrames = 600;
constexpr std::size_t kSampledEntities = 8;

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

std::vector<Micros> transitsOfArrivals(std::span<const TickArrival> arrivals) {
    std::vector<Micros> transits;
    for (const TickArrival& arrival : arrivals) {
        transits.push_back(arrival.time - arrival.tickTime);
    }
    return transits;
}

/// A client knows its transit only from the snapshots so far, and follows it as it changes.
void followTransit(std::vector<TickArrival>& arrivals) {
    constexpr std::ptrdiff_t kRecent = 64;
    const std::vector<Micros> transits = transitsOfArrivals(arrivals);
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

class BufferReplayer {
public:
    BufferReplayer(const Match& round, const TuningOptions& options, std::span<const Micros> delays)
        : match_(round), options_(options), delays_(delays), states_(round) {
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
        if (options_.basis == DelayBasis::Transit) {
            followTransit(replay.arrivals);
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
            replays_.clients.push_back(std::move(replay));
        }
    }

    BufferReplays result() && { return std::move(replays_); }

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
            addErrors(replay, frame, time, base, held);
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

    void addErrors(BufferReplay& replay, const Frame& frame, MatchTime time, Micros base,
                   std::span<const TickArrival> held) {
        states_.trim(held.back().tick - static_cast<std::int64_t>(match_.description().tickRate));
        const std::vector<EntityId> own = controlledBy(match_, replay.client, time);
        const std::size_t stride = frame.rows.size() / kSampledEntities + 1;
        for (std::size_t index = 0; index < delays_.size(); ++index) {
            const double render = match_.tickAt(time - base - delays_[index]);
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
        replays_.notes.push_back(
            fmt::format("Client {} recorded no frames, so 60 a second are assumed.",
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

    const Match& match_;
    const TuningOptions& options_;
    std::span<const Micros> delays_;
    ServerStateIndex states_;
    TimeRange asked_;
    TimeRange range_;                            ///< For the client that is being replayed.
    std::vector<std::optional<Micros>> buffers_; ///< By side.
    BufferReplays replays_;
};

} // namespace

Micros BufferReplay::medianTransit() const {
    return medianOf(transitsOfArrivals(arrivals));
}

BufferReplays replayBuffers(const Match& round, const TuningOptions& options,
                            std::span<const Micros> delays) {
    std::vector<const ClientInfo*> clients;
    for (const ClientInfo& client : round.clients()) {
        if (!client.sides.empty() &&
            (options.clients.empty() || std::ranges::count(options.clients, client.id) > 0)) {
            clients.push_back(&client);
        }
    }
    BufferReplayer replayer(round, options, delays);
    for (std::size_t index = 0; index < clients.size(); ++index) {
        const double share = 1 / static_cast<double>(clients.size());
        replayer.replay(*clients[index], static_cast<double>(index) * share, share);
    }
    return std::move(replayer).result();
}

} // namespace syncscope::recorder
