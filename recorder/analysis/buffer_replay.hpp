#pragma once

// Replays clients' snapshot arrivals against other render delays. tune() makes curves of the sums.

#include <syncscope/recorder/analysis/tuning.hpp>

#include <algorithm>

namespace syncscope::recorder {

/// Longer than the silence that a connection survives.
inline constexpr Micros kLongestSilence = std::chrono::seconds(20);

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
    std::size_t frames = 0;
    std::size_t framesWithDepth = 0;
    std::size_t recordedStarved = 0;
    std::vector<DelaySums> sums; ///< By delay.

    /// The arrivals up to a moment.
    [[nodiscard]] std::span<const TickArrival> by(MatchTime time) const {
        return {arrivals.begin(), std::ranges::upper_bound(arrivals, time, {}, &TickArrival::time)};
    }
    /// From a tick's start to its arrival.
    [[nodiscard]] Micros medianTransit() const;
};

struct BufferReplays {
    std::vector<BufferReplay> clients; ///< Those that have frames.
    std::vector<std::string> notes;
};

/// Replays the chosen clients of one round over `options.ticks`. Throws Cancelled.
BufferReplays replayBuffers(const Match& round, const TuningOptions& options,
                            std::span<const Micros> delays);

} // namespace syncscope::recorder
