#pragma once

#include "wire/game_packets.hpp"

namespace syncscope::netcore {

struct QueuedInput {
    Time arrival;
    std::optional<ActionStart> action;
    std::string_view flag; ///< The offence, if it was flagged; a literal.
};

/// What a tick takes from the queue.
struct DueInput {
    IntentSource source = IntentSource::Own;
    Tick tick; ///< That it is meant for.
    ConstRow values;
    const QueuedInput* queued = nullptr; ///< Null for a fallback input.
    std::optional<Tick> repeats;
};

/// The server's input buffer for one client. Each input (an *intent* in the public interface) is
/// stored under the tick it is meant for, so a tick runs exactly one however fast they arrive.
/// Inputs that have run are kept for a while, to detect duplicates and to check claimed states.
class InputQueue {
public:
    /// `taken` is the last tick that this client has no part in.
    InputQueue(const GameModel& model, const SessionSettings& settings, Tick taken);

    /// Whether a tick is near enough to have a place.
    [[nodiscard]] bool reaches(Tick tick) const { return std::abs(tick - taken_) <= reach_; }
    [[nodiscard]] bool has(Tick tick) const { return ring_.find(tick) != nullptr; }
    [[nodiscard]] ConstRow values(Tick tick) const { return ring_.row(tick); }
    [[nodiscard]] std::uint32_t waiting() const { return waiting_; }

    /// The tick is within reach, and new.
    QueuedInput& add(Time now, Tick tick, ConstRow values);

    /// The intents that came too late since the last call, then the next tick's own or its
    /// fallback. Valid until the next call.
    std::span<const DueInput> takeNext();

private:
    DueInput take(Tick tick, IntentSource source);

    std::int64_t reach_;
    TickRing<QueuedInput> ring_;
    FallbackInput fallback_;
    Tick taken_;
    std::uint32_t waiting_ = 0;
    std::vector<Tick> late_;
    std::vector<DueInput> due_;
};

} // namespace syncscope::netcore
