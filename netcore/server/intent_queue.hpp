#pragma once

#include "wire/play.hpp"

namespace syncscope::netcore {

struct QueuedIntent {
    Time arrival;
    std::optional<ActionStart> action;
    std::string_view flag; ///< The offence, if it was flagged; a literal.
};

/// What a tick takes from the queue.
struct DueIntent {
    IntentSource source = IntentSource::Own;
    Tick tick; ///< That it is meant for.
    ConstRow values;
    const QueuedIntent* queued = nullptr; ///< Null for a stand-in.
    std::optional<Tick> repeats;
};

/// One client's intents, each under the tick that it is meant for. So a tick takes exactly one,
/// however fast they come. Those that have run stay for a while, to tell copies and check claims.
class IntentQueue {
public:
    /// `taken` is the last tick that this client has no part in.
    IntentQueue(const GameModel& model, const SessionSettings& settings, Tick taken);

    /// Whether a tick is near enough to have a place.
    [[nodiscard]] bool reaches(Tick tick) const { return std::abs(tick - taken_) <= reach_; }
    [[nodiscard]] bool has(Tick tick) const { return ring_.find(tick) != nullptr; }
    [[nodiscard]] ConstRow values(Tick tick) const { return ring_.row(tick); }
    [[nodiscard]] std::uint32_t waiting() const { return waiting_; }

    /// The tick is within reach, and new.
    QueuedIntent& add(Time now, Tick tick, ConstRow values);

    /// The intents that came too late since the last call, then the next tick's own or its
    /// stand-in. Valid until the next call.
    std::span<const DueIntent> takeNext();

private:
    DueIntent take(Tick tick, IntentSource source);

    std::int64_t reach_;
    TickRing<QueuedIntent> ring_;
    StandIn standIn_;
    Tick taken_;
    std::uint32_t waiting_ = 0;
    std::vector<Tick> late_;
    std::vector<DueIntent> due_;
};

} // namespace syncscope::netcore
