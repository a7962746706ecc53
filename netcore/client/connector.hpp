#pragma once

#include "client/context.hpp"

namespace syncscope::netcore {

/// The server's clock, as a Reply tells it.
struct ClockReading {
    Time asked;          ///< When the Hello that it answers was sent.
    Micros serverTime{}; ///< Counted from tick 0.
};

/// All that a client needs to start an epoch.
struct SessionOffer {
    Epoch epoch;
    SessionKeys keys;
    SessionSettings terms;
    ClockReading clock;
};

struct Denial {
    std::string reason;
};

/// A challenge after the first is good only for its reading.
using Answer = std::variant<std::monostate, SessionOffer, ClockReading, Denial>;

/// The client's side of the handshake.
class Connector {
public:
    explicit Connector(ClientContext& context);

    void start(Time now);
    /// Sends a Hello if one is due.
    void update(Time now);
    [[nodiscard]] Micros runningFor(Time now) const { return now - started_; }

    /// Records the datagram. Only a client that `isWaiting` has a use for an answer.
    Answer receive(Time now, const Datagram& datagram, bool isWaiting);
    /// With the epoch of the latest challenge, or else 0.
    [[nodiscard]] const Reporter& report() const { return report_; }

private:
    void startAttempt();
    void send(Time now);

    ClientContext& context_;
    Reporter report_;
    Hello hello_;
    std::uint64_t attempts_ = 0;
    Time started_;
    std::optional<Time> lastSent_;
    Time giveUpOnChallenge_;
};

} // namespace syncscope::netcore
