#pragma once

#include "server/context.hpp"
#include "server/input_queue.hpp"

namespace syncscope::netcore {

/// The largest of the spans seen in the last 30 to 60 seconds.
class WindowedMax {
public:
    void add(Time now, Micros span);
    [[nodiscard]] Micros value() const { return std::max(current_, before_); }

private:
    std::optional<Time> since_;
    Micros current_{};
    Micros before_{};
};

/// Cheat detection: checks whether an honest client could have sent an input. Each bound holds on
/// any link.
class InputValidator {
public:
    InputValidator(const ServerContext& context, Time now, Micros roundTrip);

    void noteArrival(Time now);
    void noteRoundTrip(Time now, Micros roundTrip) { roundTrip_.add(now, roundTrip); }
    /// The client's entity after a step, as the client gets it.
    void noteState(Tick tick, std::uint16_t kind, ConstRow row);

    [[nodiscard]] bool isTooEarly(Time now, Tick tick) const;
    [[nodiscard]] bool isFalseView(Time now, Tick tick, const ActionStart& action) const;
    /// Runs the client's own intents from the state that it started from. What happened on the
    /// server after that state plays no part, as the client could not know of it.
    [[nodiscard]] bool isForged(Tick tick, const Claim& claim, ConstRow claimed,
                                const InputQueue& intents);

    /// How far the measured link lets the player's view lie behind an intent.
    [[nodiscard]] Micros plausibleViewAge() const;

private:
    const ServerContext& context_;
    Time lastArrival_;
    WindowedMax roundTrip_;
    WindowedMax silence_;
    TickRing<std::uint16_t> states_; ///< With their kinds.
    std::vector<Value> replayed_;
};

std::string_view describe(Offence offence);

} // namespace syncscope::netcore
