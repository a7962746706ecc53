#pragma once

// What-if for the render buffer: the recorded arrivals replayed against other delays.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

#include <string>
#include <vector>

namespace syncscope::recorder {

/// What a render delay is counted from.
enum class DelayBasis : std::uint8_t {
    Transit,     ///< Each client's own median snapshot transit: a buffer on top of it.
    ServerClock, ///< The server's clock, so that all clients show the same moment.
};

struct TuningOptions {
    DelayBasis basis = DelayBasis::Transit;
    Micros longest = std::chrono::milliseconds(300); ///< Delays run from 0 to this.
    Micros step = std::chrono::milliseconds(5);
    double goal = 0.01;             ///< The greatest share of starved frames that will do.
    std::vector<ClientId> clients;  ///< Empty means all.
    std::optional<TickRange> ticks; ///< In every round.
    Progress progress;
    std::optional<TimeRange> time{}; ///< In place of `ticks`: those of this time, in each round.
};

struct TuningPoint {
    Micros delay{};
    double starvedShare = 0; ///< Of frames, from 0 to 1.
    /// The mean over sampled frames and their interpolated entities, in the unit of positions, for
    /// linear blending that holds when it starves. It needs the server's states.
    std::optional<double> interpolationError;
    /// Behind the server's clock, as a mean over frames. A starved frame holds the newest state.
    Micros viewDelay{};
    /// Overall only: the mean spread of view delay among clients at one moment.
    std::optional<Micros> viewSkew;
};

struct TuningCurve {
    ClientId client = kNoClient; ///< kNoClient on the overall curve.
    std::size_t frames = 0;
    Micros transit{};                           ///< The median, from tick start to arrival.
    std::optional<double> recordedStarvedShare; ///< As the match was played.
    std::vector<TuningPoint> points;            ///< By ascending delay.
    std::optional<Micros> recommended;          ///< The smallest delay that meets the goal.
};

struct Tuning {
    std::vector<TuningCurve> clients; ///< Those whose own side recorded snapshots.
    TuningCurve overall;
    std::string unit;               ///< Of positions.
    std::vector<std::string> notes; ///< What limits the figures, a sentence each.
};

/// Throws an Error if no client's side holds snapshots, a UsageError for senseless options, or
/// Cancelled.
Tuning tune(const Match& match, const TuningOptions& options = {});

} // namespace syncscope::recorder
