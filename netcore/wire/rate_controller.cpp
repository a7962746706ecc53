#include "wire/rate_controller.hpp"

#include <algorithm>

namespace syncscope::netcore {
namespace {

using namespace std::chrono_literals;

// Shares of the measured capacity. A cut goes deeper, down to the least, to drain a long queue.
constexpr double kCutShare = 0.85;
constexpr double kLeastCutShare = 0.3;
constexpr double kShareAfterDrain = 0.9;
constexpr Micros kDrainTime = 1500ms;
/// Packets sent over this long show which way the delay is going.
constexpr Micros kTrendTime = 400ms;
constexpr Micros kLeastTrend = 20ms;

/// A round of increase lasts this long, and then until its packets have been heard of.
constexpr Micros kRoundTime = 200ms;
constexpr double kFirstStep = 0.01;
/// A queue takes about three rounds to show, so faster growth overshoots by more.
constexpr double kStepGrowth = 1.4;
constexpr double kLargestStep = 0.5;
constexpr double kSameCapacity = 0.15;
constexpr double kNearCapacity = 1.5;
constexpr Micros kLiftAfter = 3s;
/// Smaller rises add up before they are recorded.
constexpr double kRecordedRise = 1.1;

/// Radio links lose a quarter of their packets with no congestion at all.
constexpr double kCongestedLoss = 0.5;
/// A queue that is full stays level too, but it drops packets.
constexpr double kFullQueueLoss = 0.1;
/// So that one outage does not count as heavy loss.
constexpr int kMaxLossesInARow = 4;

constexpr Micros kLeastAckTimeout = 500ms;
constexpr Micros kLongestAckTimeout = 2s;
constexpr Micros kAckPeriod = 1500ms;
/// Two full datagrams. A narrow link needs over a second for that much.
constexpr double kInitialWindowBytes = 2400;

constexpr std::string_view kQueueingText =
    "Packets are queueing on the link, so the send rate was cut.";

double deliveredRate(const ArrivalSample& from, const ArrivalSample& to) {
    return (to.deliveredBytes - from.deliveredBytes) /
           toSeconds(std::max<Micros>(to.arrival - from.arrival, 1ms));
}

} // namespace

RateController::RateController(Time now, const Reporter& report, const PathHints& hints)
    : report_(report), burst_(std::max<Micros>(hints.sendInterval, 50ms)), lastSent_(now),
      lastUpdate_(now), lastAck_(now), roundTrip_(hints.roundTrip), ackPeriodStart_(now) {
    ackWaits_.fill(hints.ackInterval);
}

void RateController::onSent(Time now, std::size_t bytes, bool bulk) {
    const auto size = static_cast<double>(bytes);
    sentBytes_ += size;
    sendRate_ = (sendRate_ + size) / (1 + toSeconds(std::max(now - lastSent_, Micros{})));
    lastSent_ = now;
    oldestUnacked_ = oldestUnacked_.value_or(now);
    if (limit()) {
        credit_ -= bulk ? 0 : size;
        bulkCredit_ -= size;
    }
}

void RateController::update(Time now) {
    const double rate = limit().value_or(0);
    const double earned = rate * toSeconds(std::max(now - lastUpdate_, Micros{}));
    lastUpdate_ = now;
    for (double* credit : {&credit_, &bulkCredit_}) {
        *credit = limit() ? std::min(*credit + earned, rate * toSeconds(burst_)) : 0;
    }

    if (oldestUnacked_ && now >= (noAckLimit_ ? nextHalving_ : waitingSince() + ackTimeout())) {
        // What was sent before a pause for the window was already too much to go by.
        const double recent = windowFull_ ? 0 : std::min(limit().value_or(sendRate_), sendRate_);
        noAckLimit_ = std::max(recent / 2, kLeastRate);
        nextHalving_ = now + ackTimeout();
        if (noAckLimit_ != recordedLimit_) {
            record(now, "rate-no-acks", "Acks are missing, so the send rate was cut.", limit());
        }
    }
}

double RateController::window() const {
    return std::max(kInitialWindowBytes, kInitialWindowBytes / 2 + 2 * flightBytes_);
}

bool RateController::waitsForWindow(Time now) {
    // Once acks count as missing, packets have to probe for the link's return.
    const bool full = !noAckLimit_ && sentBytes_ - ackedThroughBytes_ >= window();
    if (full && !windowFull_) {
        record(now, "rate-window-full",
               "Too many bytes are unacknowledged, so snapshots wait for an ack.", 0);
    } else if (!full && windowFull_ && !noAckLimit_) {
        recordChange(now);
    }
    windowFull_ = full;
    return full;
}

Time RateController::waitingSince() const {
    return std::max(lastAck_, *oldestUnacked_ + roundTrip_);
}

Micros RateController::ackTimeout() const {
    // The usual wait is one that recurs, as on a link that delivers in bursts.
    const Micros usual = std::min(ackWaits_[1], ackWaits_[2]);
    return std::clamp<Micros>(usual * 3 / 2 + 100ms, kLeastAckTimeout, kLongestAckTimeout);
}

void RateController::noteAckWait(Time now) {
    ackWaits_[0] = std::max(ackWaits_[0], now - lastAck_);
    if (now - ackPeriodStart_ >= kAckPeriod) {
        ackPeriodStart_ = now;
        ackWaits_ = {Micros{}, ackWaits_[0], ackWaits_[1]};
    }
}

void RateController::onAck(Time now, const AckProgress& ack) {
    noteAckWait(now);
    lastAck_ = now;
    roundTrip_ = ack.roundTrip;
    oldestUnacked_ = ack.oldestUnacked;
    ackedThroughBytes_ = ack.sentBytes;
    // A queue holds more bytes in flight too, and must not open the window further.
    if (queue_.value() <= queue_.threshold()) {
        flightBytes_ = std::max(flightBytes_ * 0.98, deliveredBytes_ - ack.deliveredBytes);
    }
    if (noAckLimit_) {
        // An outage says nothing of the capacity, and any queue that it left shows as delay.
        noAckLimit_.reset();
        lastNeeded_ = now;
        if (drain_) {
            drain_->reference.reset();
        }
        recordChange(now);
    }
    noteLoss(now, ack);
}

/// A bottleneck with a very short queue drops packets before it delays them.
void RateController::noteLoss(Time now, const AckProgress& ack) {
    const int lost = std::min(ack.lostPackets, kMaxLossesInARow * ack.ackedPackets);
    const int counted = lost + ack.ackedPackets;
    loss_ += (lost - loss_ * counted) / std::max(64, counted);
    if (loss_ > kCongestedLoss) {
        setDelayLimit(now, std::min(delayLimit_.value_or(sendRate_), sendRate_) * (1 - loss_));
        loss_ /= 2;
        step_ = kFirstStep;
        record(now, "rate-congested", "Most packets are being lost, so the send rate was cut.",
               limit());
    }
}

void RateController::onArrival(Time now, const ArrivalSample& sample) {
    // Just above a capacity that two drains have agreed on, a queue is what to expect.
    queue_.expectQueue(std::abs(capacity_ - earlierCapacity_) < kSameCapacity * capacity_ &&
                       delayLimit_ > capacity_ && delayLimit_ < kNearCapacity * capacity_);
    queue_.add(sample);
    if (drain_) {
        drain(now, sample);
    } else if (queue_.standingSince() && queue_.isStep() && !delayLimit_ &&
               loss_ < kFullQueueLoss) {
        queue_.rebase();
    } else if (const auto& since = queue_.standingSince()) {
        drain_ = Drain{};
        earlierCapacity_ = capacity_;
        cut(now, deliveredRate(*since, sample));
    } else if (delayLimit_) {
        increase(now, sample);
    }
}

double RateController::drainShare() const {
    return std::clamp(1 - toSeconds(queue_.value()) / toSeconds(kDrainTime), kLeastCutShare,
                      kCutShare);
}

void RateController::cut(Time now, double capacity) {
    capacity_ = capacity;
    drain_->reference.reset();
    setDelayLimit(now, std::min(capacity, delayLimit_.value_or(capacity)) * drainShare());
    if (limit() != recordedLimit_) {
        record(now, "rate-congested", kQueueingText, limit());
    }
}

void RateController::drain(Time now, const ArrivalSample& sample) {
    if (queue_.value() == Micros{} && queue_.excess() <= queue_.threshold()) {
        endDrain(now);
        return;
    }
    std::optional<ArrivalSample>& reference = drain_->reference;
    if (!reference && sample.sent >= roundStart_) {
        reference = sample;
    }
    if (!reference || sample.sent - reference->sent < kTrendTime) {
        return;
    }

    const Micros rise = sample.delay() - reference->delay();
    const bool flat = std::chrono::abs(rise) <= kLeastTrend + queue_.jitter();
    const bool queued = queue_.value() > queue_.threshold();
    if (!flat && rise < Micros{}) {
        capacity_ = std::max(capacity_, deliveredRate(*reference, sample));
        drain_->wasFlat = false;
        reference = sample;
        setDelayLimit(now, capacity_ * drainShare());
        recordChange(now);
    } else if (queued && !(flat && drain_->wasFlat)) {
        drain_->wasFlat = flat;
        cut(now, deliveredRate(*reference, sample));
    } else {
        // Sending less does not lower this delay, so it is the route's or other traffic's.
        if (flat) {
            queue_.rebase();
        }
        endDrain(now);
    }
}

void RateController::endDrain(Time now) {
    setDelayLimit(now, std::max(*delayLimit_, capacity_ * kShareAfterDrain));
    drain_.reset();
    queue_.forgetStandingQueue();
    step_ = kFirstStep;
    recordChange(now);
}

void RateController::increase(Time now, const ArrivalSample& sample) {
    if (sample.sent - roundStart_ < kRoundTime) {
        return;
    }
    if (sentBytes_ - roundStartBytes_ < *delayLimit_ * toSeconds(now - roundStart_) / 2) {
        const Time needed = lastNeeded_;
        setDelayLimit(now, now - needed >= kLiftAfter ? std::nullopt : delayLimit_);
        lastNeeded_ = needed;
    } else {
        // Slowly near the capacity that was measured, and ever faster while no queue appears.
        step_ = queue_.value() > queue_.threshold() / 2 ? kFirstStep : step_;
        setDelayLimit(now, *delayLimit_ * (1 + step_));
        step_ = std::min(kStepGrowth * step_, kLargestStep);
    }
    if (!delayLimit_ || *delayLimit_ >= recordedLimit_.value_or(0) * kRecordedRise) {
        recordChange(now);
    }
}

void RateController::setDelayLimit(Time now, std::optional<double> rate) {
    delayLimit_ = rate ? std::optional(std::max(*rate, kLeastRate)) : std::nullopt;
    roundStart_ = now;
    roundStartBytes_ = sentBytes_;
    lastNeeded_ = now;
}

void RateController::record(Time now, std::string_view topic, std::string_view text,
                            std::optional<double> rate) {
    recordedLimit_ = rate;
    report_(Notice{.time = now, .topic = topic, .text = text, .amount = rate});
}

void RateController::recordChange(Time now) {
    if (limit() == recordedLimit_) {
        return;
    }
    if (!limit()) {
        record(now, "rate-unlimited", "The send rate is no longer limited.", std::nullopt);
    } else if (!recordedLimit_ || limit() < recordedLimit_) {
        record(now, "rate-congested", kQueueingText, limit());
    } else {
        record(now, "rate-raised", "The link is keeping up, so the send rate was raised.", limit());
    }
}

} // namespace syncscope::netcore
