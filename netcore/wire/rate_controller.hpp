#pragma once

// Congestion control for one direction of a connection; docs/protocol.md describes it. There is no
// limit until one of three signs appears:
//
//   a standing queue   cut below the delivered rate, hold while it drains, then increase
//                      (the delay-based controller of draft-ietf-rmcat-gcc)
//   missing acks       halve the rate at each timeout (the no-feedback timer of RFC 5348)
//   a full window      pause until an ack (the slow start of RFC 5681)

#include "wire/game_model.hpp"
#include "wire/queue_delay.hpp"

namespace syncscope::netcore {

/// What is known of a connection before its first ack.
struct PathHints {
    Micros roundTrip{};
    Micros sendInterval{}; ///< Between this side's packets, without a limit.
    Micros ackInterval{};  ///< Between the peer's; 0 if unknown.
};

/// An ack of a newer packet than any before.
struct AckProgress {
    Micros roundTrip{};
    std::optional<Time> oldestUnacked; ///< When the packet after it was sent.
    double sentBytes = 0;              ///< `sentBytes()` just after it was sent,
    double deliveredBytes = 0;         ///< and `deliveredBytes()` then.
    int ackedPackets = 0;
    int lostPackets = 0;
};

/// Bytes include the IP and UDP headers, and rates are in bytes a second.
class RateController {
public:
    /// The limit never falls below this, which carries acks and a client's own entity.
    static constexpr double kLeastRate = 500;

    RateController(Time now, const Reporter& report, const PathHints& hints);

    /// `bulk` traffic gets only what the rest leaves of the limit.
    void onSent(Time now, std::size_t bytes, bool bulk);
    void onDelivered(std::size_t bytes) { deliveredBytes_ += static_cast<double>(bytes); }
    void onAck(Time now, const AckProgress& ack);
    void onArrival(Time now, const ArrivalSample& sample);

    /// Runs the timer. Call it before asking what may be sent.
    void update(Time now);
    [[nodiscard]] std::optional<double> limit() const {
        return noAckLimit_ ? noAckLimit_ : delayLimit_;
    }
    /// The limit that the link's capacity sets, whether or not acks are missing.
    [[nodiscard]] std::optional<double> capacityLimit() const { return delayLimit_; }
    /// One packet of any size may go, and the next waits until that is paid off.
    [[nodiscard]] bool maySend() const { return !limit() || credit_ >= 0; }
    [[nodiscard]] bool maySendBulk() const {
        return !noAckLimit_ && (!delayLimit_ || bulkCredit_ >= 0);
    }
    /// For a sender whose packets can be large. Records a pause as it begins.
    bool waitsForWindow(Time now);

    [[nodiscard]] double sentBytes() const { return sentBytes_; }
    [[nodiscard]] double deliveredBytes() const { return deliveredBytes_; }

private:
    /// From a cut until the queue is gone.
    struct Drain {
        std::optional<ArrivalSample> reference; ///< Of a packet sent after the latest cut.
        bool wasFlat = false; ///< The cut before the latest did not change the delay.
    };

    /// The share of the capacity at which the present queue drains in good time.
    [[nodiscard]] double drainShare() const;
    void cut(Time now, double capacity);
    void drain(Time now, const ArrivalSample& sample);
    void endDrain(Time now);
    void increase(Time now, const ArrivalSample& sample);
    void setDelayLimit(Time now, std::optional<double> rate);
    void noteLoss(Time now, const AckProgress& ack);
    void noteAckWait(Time now);

    [[nodiscard]] double window() const;
    [[nodiscard]] Time waitingSince() const;
    [[nodiscard]] Micros ackTimeout() const;
    void record(Time now, std::string_view topic, std::string_view text,
                std::optional<double> rate);
    void recordChange(Time now);

    Reporter report_;
    Micros burst_; ///< Unused credit is kept for this long.

    double sentBytes_ = 0;
    double deliveredBytes_ = 0;
    double sendRate_ = 0; ///< Over about the last second.
    Time lastSent_;
    double credit_ = 0;
    double bulkCredit_ = 0;
    Time lastUpdate_;

    QueueDelay queue_;
    std::optional<double> delayLimit_;
    std::optional<Drain> drain_;
    double capacity_ = 0;        ///< As measured in the latest drain,
    double earlierCapacity_ = 0; ///< and in the one before.
    Time roundStart_;            ///< When the limit was last decided,
    double roundStartBytes_ = 0; ///< and `sentBytes_` then.
    Time lastNeeded_;            ///< When half of the limit was last in use.
    double step_ = 0;            ///< The share by which the next round raises the limit.
    double loss_ = 0;

    std::optional<double> noAckLimit_;
    Time nextHalving_;
    std::optional<Time> oldestUnacked_;
    Time lastAck_;
    Micros roundTrip_;
    /// The longest wait for an ack in the current period and in the two before.
    std::array<Micros, 3> ackWaits_;
    Time ackPeriodStart_;

    double ackedThroughBytes_ = 0; ///< What was sent after these is in flight.
    double flightBytes_ = 0;       ///< The most that one round trip has delivered lately.
    bool windowFull_ = false;

    std::optional<double> recordedLimit_;
};

} // namespace syncscope::netcore
