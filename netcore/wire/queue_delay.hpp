#pragma once

#include <syncscope/schema/ids.hpp>

#include <array>
#include <optional>

namespace syncscope::netcore {

/// When one of this side's packets reached the peer.
struct ArrivalSample {
    Time sent;
    std::optional<Time> nextSent; ///< Of the packet after it.
    Micros arrival{};             ///< On the peer's clock, whose zero is unknown.
    double deliveredBytes = 0;    ///< All that were acknowledged so far.

    /// The one-way delay, plus the offset between the two clocks.
    [[nodiscard]] Micros delay() const { return arrival - sent.time_since_epoch(); }
};

/// Estimates the queue on the way to the peer as LEDBAT does (RFC 6817): the one-way delay above
/// the least that was seen lately.
///
/// A link that delivers in bursts holds packets without being overloaded. So only the wait of the
/// packet that was *left behind* counts, which is zero whenever a burst empties the queue.
class QueueDelay {
public:
    /// While a queue is expected, less evidence is needed for one.
    void expectQueue(bool expected) { expected_ = expected; }
    void add(const ArrivalSample& sample);
    /// Takes the latest delay as that of an empty queue, as after a change of route.
    void rebase();

    /// Of the latest sample.
    [[nodiscard]] Micros value() const { return value_; }
    /// How far the latest sample's own delay lies above the least.
    [[nodiscard]] Micros excess() const { return *latest_ - base(); }
    [[nodiscard]] Micros jitter() const { return jitter_; }
    /// The value that jitter cannot explain.
    [[nodiscard]] Micros threshold() const;

    /// The first of the samples that have all been above the threshold, once they span enough time
    /// to show a standing queue. The link has been busy since that sample.
    [[nodiscard]] const std::optional<ArrivalSample>& standingSince() const { return standing_; }
    /// Whether what seems a standing queue came all at once and has stayed level since, as a change
    /// of route does. A queue grows or drains.
    [[nodiscard]] bool isStep() const;
    void forgetStandingQueue();

private:
    [[nodiscard]] Micros base() const { return std::min(least_[0], least_[1]); }

    /// In the current period and the one before, so that the base follows the clocks' drift.
    std::array<Micros, 2> least_{Micros::max(), Micros::max()};
    Time periodStart_;
    std::optional<Micros> latest_;
    Micros value_{};
    bool expected_ = false;
    Micros jitter_{15'000};
    std::optional<ArrivalSample> firstAbove_;
    std::optional<ArrivalSample> step_; ///< The delay jumped at this sample, and is level since.
    std::optional<ArrivalSample> standing_;
};

} // namespace syncscope::netcore
