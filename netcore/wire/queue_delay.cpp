#include "wire/queue_delay.hpp"

#include <algorithm>

namespace syncscope::netcore {
namespace {

constexpr Micros kBasePeriod = std::chrono::seconds(15);
constexpr Micros kLeastThreshold = std::chrono::milliseconds(75);
/// Delay can fall by seconds at the end of an outage, which says nothing of jitter.
constexpr Micros kLargestJitterStep = std::chrono::milliseconds(150);
constexpr Micros kStandingTime = std::chrono::milliseconds(200);
/// Two units of the arrival stamp.
constexpr Micros kLevelWithin = std::chrono::milliseconds(8);
/// A longer delay is more likely the queue that a pause has left.
constexpr Micros kLongestStep = std::chrono::milliseconds(400);

} // namespace

void QueueDelay::add(const ArrivalSample& sample) {
    const Micros delay = sample.delay();
    if (!latest_ || sample.sent - periodStart_ >= kBasePeriod) {
        periodStart_ = sample.sent;
        least_ = {delay, least_[0]};
    }
    least_[0] = std::min(least_[0], delay);
    // Only falls count, as a queue that this side is filling makes the delay rise, and not those
    // of a queue that is draining.
    if (latest_ && value_ <= threshold()) {
        jitter_ += (std::clamp(*latest_ - delay, Micros{}, kLargestJitterStep) - jitter_) / 16;
    }
    if (delay - latest_.value_or(delay) > kLeastThreshold) {
        step_ = sample;
    } else if (step_ && std::chrono::abs(delay - step_->delay()) > kLevelWithin + 4 * jitter_) {
        step_.reset();
    }
    latest_ = delay;

    value_ = sample.nextSent ? std::max(excess() - (*sample.nextSent - sample.sent), Micros{})
                             : Micros{};
    if (value_ <= threshold()) {
        forgetStandingQueue();
    } else if (!firstAbove_) {
        firstAbove_ = sample;
    } else if (sample.arrival - firstAbove_->arrival >= kStandingTime) {
        standing_ = firstAbove_;
    }
}

void QueueDelay::rebase() {
    least_ = {*latest_, *latest_};
    value_ = {};
    step_.reset();
    forgetStandingQueue();
}

bool QueueDelay::isStep() const {
    return step_ && step_->sent <= standing_->sent && excess() <= kLongestStep;
}

Micros QueueDelay::threshold() const {
    return (kLeastThreshold + 6 * jitter_) / (expected_ ? 2 : 1);
}

void QueueDelay::forgetStandingQueue() {
    firstAbove_.reset();
    standing_.reset();
}

} // namespace syncscope::netcore
