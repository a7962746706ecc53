#pragma once

// A client's two clocks, both in server ticks. The intent clock runs ahead of the server, so that
// intents arrive just in time; the render clock runs behind, by the interpolation delay, so that
// snapshots do.
//
// Neither needs the true offset between the two machines. An *up* sample is the server's time at
// an arrival less the client's at the sending, a *down* sample is the reverse, and each clock
// follows the samples of its own direction. Only the aligned buffer halves their difference.

#include "wire/game_model.hpp"

namespace syncscope::netcore {

/// The latest samples, kept sorted.
class SampleWindow {
public:
    explicit SampleWindow(std::size_t capacity);

    void add(double sample);
    [[nodiscard]] std::size_t size() const { return sorted_.size(); }
    // These need a sample.
    [[nodiscard]] double quantile(double share) const;
    [[nodiscard]] double leastOfLatest(std::size_t count) const;
    /// The level to which samples rise in each of the latest three groups of `count`. Those behind
    /// a draining queue only fall, and so do not count.
    [[nodiscard]] double recurringPeak(std::size_t count) const;

private:
    std::size_t capacity_;
    std::size_t added_ = 0;
    std::vector<double> ring_;
    std::vector<double> sorted_;
};

/// An offset from the local clock that eases towards a target, and never makes time run back.
class SteeredOffset {
public:
    /// It jumps forward to a target more than `jumpBeyond` ahead, and returns by how much.
    double steer(double elapsed, double target, double jumpBeyond);
    void set(double offset) { offset_ = offset; }
    [[nodiscard]] double value() const { return offset_; }

private:
    double offset_ = 0;
};

struct RttSample;

/// What the input lead must allow for besides delay.
struct UpLinkState {
    double loss = 0;
    double leastPacketGap = 0; ///< In seconds, under the rate limit.
};

class ClockSync {
public:
    /// The handshake gives the first samples: the server's clock showed `serverTime` between
    /// `sent` and `now`.
    ClockSync(const GameModel& model, const ClientSettings& settings,
              const SessionSettings& session, const Reporter& report, Time sent, Micros serverTime,
              Time now);

    void addUp(Time sent, Micros serverTime);
    /// `serverTime` is when the packet with the ack was sent.
    void addAck(const RttSample& ack, Micros serverTime);
    void addDown(Micros serverTime, Time arrival);
    /// A snapshot later than that of `previous` has come: until now, that one had to last.
    void addWait(Tick previous, Time arrival);
    void addUpdate(Time now);

    /// Sets both clocks, the first time, and steers them after.
    void advance(Time now, const UpLinkState& link);

    [[nodiscard]] double intentTick(Time now) const;
    [[nodiscard]] double renderTick(Time now) const;
    /// The best guess at the server's own clock.
    [[nodiscard]] double serverTick(Time now) const;
    [[nodiscard]] BufferMode bufferMode() const { return mode_; }

private:
    [[nodiscard]] double secondsAt(Time time) const { return toSeconds(time - base_); }
    [[nodiscard]] double transit() const;
    [[nodiscard]] double serverOffset() const;
    [[nodiscard]] double intentTarget(const UpLinkState& link) const;
    [[nodiscard]] double bufferedDelay() const;
    double renderTarget(Time now);

    const GameModel& model_;
    const ClientSettings& settings_;
    const SessionSettings& session_;
    const Reporter& report_;
    Time base_;
    // All in seconds.
    SampleWindow up_{64};
    double burstShare_ = 0; ///< Of the latest acks, those that told of a burst.
    SampleWindow down_{64};
    SampleWindow waits_{256};
    SampleWindow updateGaps_{32};
    std::optional<Time> lastUpdate_;
    std::optional<Time> lastAdvance_;
    SteeredOffset intent_;
    SteeredOffset render_;
    BufferMode mode_;
};

} // namespace syncscope::netcore
