#include "client/clock_sync.hpp"

#include "wire/game_packets.hpp"
#include "wire/session.hpp"

#include <algorithm>
#include <cmath>

namespace syncscope::netcore {
namespace {

// In seconds.
constexpr double kEasingTime = 0.25;
constexpr double kIntentJump = 0.1;
constexpr double kRenderJump = 0.3;
constexpr double kLongestFrameCovered = 0.1;
/// Added to the lead until there are samples enough to show the jitter.
constexpr double kEarlyCaution = 0.015;
constexpr double kBufferMargin = 0.002;
/// A queue that drains after an outage leaves huge samples. So an estimate stays this near to the
/// best of the latest few.
constexpr double kUpSpread = 0.25;
constexpr double kDownSpread = 0.1;
/// On a link that delivers in bursts, long waits keep coming. The lead may go this far beyond them.
constexpr double kRecurringSpread = 0.1;

constexpr double kUnnoticedSlew = 0.08;
constexpr std::size_t kEnoughSamples = 32;
constexpr double kIntentsInTime = 0.98;
/// The aligned delay leaves less room under the server's rewind cap, so the lead must be shorter.
constexpr double kIntentsInTimeAligned = 0.95;
constexpr double kWaitsCovered = 0.98;
constexpr double kWaitsCoveredAligned = 0.95;

double ramp(double value, double from, double to) {
    return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

BufferMode startingMode(Buffering buffering) {
    switch (buffering) {
    case Buffering::Adaptive:
        return BufferMode::Adaptive;
    case Buffering::Aligned:
        return BufferMode::Aligned;
    case Buffering::Fixed:
        break;
    }
    return BufferMode::Fixed;
}

} // namespace

SampleWindow::SampleWindow(std::size_t capacity) : capacity_(capacity), ring_(capacity) {
    sorted_.reserve(capacity);
}

void SampleWindow::add(double sample) {
    double& place = ring_[added_++ % capacity_];
    if (sorted_.size() == capacity_) {
        sorted_.erase(std::ranges::lower_bound(sorted_, place));
    }
    place = sample;
    sorted_.insert(std::ranges::upper_bound(sorted_, sample), sample);
}

double SampleWindow::quantile(double share) const {
    return sorted_[static_cast<std::size_t>(share * static_cast<double>(size()))];
}

double SampleWindow::leastOfLatest(std::size_t count) const {
    double least = sorted_.back();
    for (std::size_t back = 1; back <= std::min(count, size()); ++back) {
        least = std::min(least, ring_[(added_ - back) % capacity_]);
    }
    return least;
}

double SampleWindow::recurringPeak(std::size_t count) const {
    double level = sorted_.back();
    for (std::size_t start = 0; start < 3 * count; start += count) {
        double peak = sorted_.front();
        for (std::size_t back = start + 1; back <= start + count && back < size(); ++back) {
            const double sample = ring_[(added_ - back) % capacity_];
            if (sample > ring_[(added_ - back - 1) % capacity_]) {
                peak = std::max(peak, sample);
            }
        }
        level = std::min(level, peak);
    }
    return level;
}

double SteeredOffset::steer(double elapsed, double target, double jumpBeyond) {
    const double error = target - offset_;
    if (error > jumpBeyond) {
        offset_ = target;
        return error;
    }
    // A clock that is far ahead runs at half speed, and one that is very far ahead stands still.
    const double brake = error < -0.5 ? 1 : error < -0.15 ? 0.5 : kUnnoticedSlew;
    offset_ += std::clamp(error * std::min(1.0, elapsed / kEasingTime), -brake * elapsed,
                          kUnnoticedSlew * elapsed);
    return 0;
}

ClockSync::ClockSync(const GameModel& model, const ClientSettings& settings,
                     const SessionSettings& session, const Reporter& report, Time sent,
                     Micros serverTime, Time now)
    : model_(model), settings_(settings), session_(session), report_(report), base_(now),
      mode_(startingMode(settings.buffering)) {
    addUp(sent, serverTime);
    addDown(serverTime, now);
}

void ClockSync::addUp(Time sent, Micros serverTime) {
    up_.add(toSeconds(serverTime) - secondsAt(sent));
}

void ClockSync::addAck(const RttSample& ack, Micros serverTime) {
    if (ack.burstSent) {
        addUp(*ack.burstSent, serverTime - ack.burstHeld);
    }
    addUp(ack.sent, serverTime - ack.held);
    burstShare_ += ((ack.burstSent ? 1 : 0) - burstShare_) / 32;
}

void ClockSync::addDown(Micros serverTime, Time arrival) {
    down_.add(secondsAt(arrival) - toSeconds(serverTime));
}

void ClockSync::addWait(Tick previous, Time arrival) {
    const double wait =
        secondsAt(arrival) - static_cast<double>(previous.value) / model_.tickRate();
    // No buffer covers an outage, and a longer one would only delay what follows it.
    waits_.add(std::min(wait, transit() + toSeconds(session_.maxBuffer)));
}

void ClockSync::addUpdate(Time now) {
    if (lastUpdate_) {
        updateGaps_.add(toSeconds(now - *lastUpdate_));
    }
    lastUpdate_ = now;
}

double ClockSync::transit() const {
    return std::min(down_.quantile(0.5), down_.leastOfLatest(16) + kDownSpread);
}

double ClockSync::serverOffset() const {
    return (up_.quantile(0.25) - down_.quantile(0.25)) / 2;
}

double ClockSync::intentTarget(const UpLinkState& link) const {
    const double tickRate = model_.tickRate();
    const double uploadRate =
        1 / std::max(1 / rateOr(settings_.intentRate, tickRate), link.leastPacketGap);
    const double share = mode_ == BufferMode::Aligned ? kIntentsInTimeAligned : kIntentsInTime;
    const double travel =
        std::min(up_.quantile(share), std::max(up_.leastOfLatest(8) + kUpSpread,
                                               up_.recurringPeak(4) + kRecurringSpread));
    // An intent is made in the first frame after its time, and then waits for its batch.
    const double frame = updateGaps_.size() == 0 ? 1 / tickRate : updateGaps_.quantile(0.9);
    const double batch = (std::ceil(tickRate / uploadRate - 1e-6) - 1) / tickRate;
    // On a lossy link, the copy in the next packet or two should be in time as well.
    const double copies = ramp(link.loss, 0.015, 0.03) + ramp(link.loss, 0.1, 0.16);
    // Samples show only how inputs fall between the bursts now. With any change of the lead, one
    // may just miss its burst.
    const double missedBurst = ramp(burstShare_, 0.35, 0.5);
    const double wanted = travel + std::min(frame, kLongestFrameCovered) + batch +
                          std::max(copies, missedBurst) / uploadRate +
                          toSeconds(settings_.intentMargin) +
                          (up_.size() < kEnoughSamples ? kEarlyCaution : 0);
    // No packet comes before it is sent, so the server's clock is at least `-transit()` ahead.
    return std::min(wanted, toSeconds(session_.maxLead) - transit());
}

double ClockSync::bufferedDelay() const {
    const double longest = toSeconds(session_.maxBuffer);
    const double shortest = std::min(toSeconds(settings_.minBuffer), longest);
    const double base = transit();
    double buffer = toSeconds(settings_.buffer);
    if (mode_ == BufferMode::Fixed) {
        return base + std::min(buffer, longest);
    }
    if (waits_.size() >= kEnoughSamples) {
        buffer = waits_.quantile(kWaitsCovered) + kBufferMargin - base;
    }
    return base + std::clamp(buffer, shortest, longest);
}

double ClockSync::renderTarget(Time now) {
    if (settings_.buffering != Buffering::Aligned) {
        return -bufferedDelay();
    }
    const double aligned = toSeconds(settings_.alignedDelay) - serverOffset();
    const bool wasAligned = mode_ == BufferMode::Aligned;
    // It takes a better link to return than to stay, so that the mode does not flutter.
    const double needed = waits_.size() < kEnoughSamples
                              ? transit() + 1 / rateOr(session_.snapshotRate, model_.tickRate())
                              : waits_.quantile(wasAligned ? kWaitsCoveredAligned : kWaitsCovered);
    const bool isAligned = needed + (wasAligned ? 0 : kBufferMargin) <= aligned;
    if (isAligned != wasAligned) {
        mode_ = isAligned ? BufferMode::Aligned : BufferMode::Fallback;
        report_(Notice{.time = now,
                       .topic = isAligned ? "buffer-aligned" : "buffer-fallback",
                       .text = isAligned ? "The link meets the aligned delay again."
                                         : "The link cannot meet the aligned delay, so the buffer "
                                           "adapts instead.",
                       .amount = (needed + serverOffset()) * 1000});
    }
    return isAligned ? -aligned : -bufferedDelay();
}

void ClockSync::advance(Time now, const UpLinkState& link) {
    if (!lastAdvance_) {
        lastAdvance_ = now;
        intent_.set(intentTarget(link));
        render_.set(renderTarget(now));
    }
    if (now <= *lastAdvance_) {
        return;
    }
    const double elapsed = toSeconds(now - *lastAdvance_);
    lastAdvance_ = now;
    if (const double jump = intent_.steer(elapsed, intentTarget(link), kIntentJump); jump > 0) {
        report_(Notice{.time = now,
                       .topic = "intent-clock-jump",
                       .text = "The link got slower, so the input clock jumped ahead.",
                       .amount = jump * 1000});
    }
    if (const double jump = render_.steer(elapsed, renderTarget(now), kRenderJump); jump > 0) {
        report_(Notice{.time = now,
                       .topic = "render-clock-jump",
                       .text = "The link got faster, so the render clock jumped ahead.",
                       .amount = jump * 1000});
    }
}

double ClockSync::intentTick(Time now) const {
    return (secondsAt(now) + intent_.value()) * model_.tickRate();
}

double ClockSync::renderTick(Time now) const {
    // Whole steps travel exactly, so that the server rewinds to the very moment that was shown.
    const double tick = (secondsAt(now) + render_.value()) * model_.tickRate();
    return std::floor(tick * kViewSteps) / kViewSteps;
}

double ClockSync::serverTick(Time now) const {
    return (secondsAt(now) + serverOffset()) * model_.tickRate();
}

} // namespace syncscope::netcore
