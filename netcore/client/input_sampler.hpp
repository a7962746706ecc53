#pragma once

#include "client/context.hpp"
#include "client/predictor.hpp"

namespace syncscope::netcore {

/// Samples the player's input once a tick, as an *intent*, and runs client-side prediction on it.
class InputSampler {
public:
    /// The first intent will be for the tick after `newest`.
    InputSampler(ClientContext& context, const SessionSettings& terms, const Reporter& report,
                 ChannelSender& messages, Tick newest);

    [[nodiscard]] InputHistory& intents() { return intents_; }
    [[nodiscard]] Predictor& predictor() { return predictor_; }

    /// Gives an action the first free intent that can be in time, and starts it.
    std::optional<ActionId> act(Time now, Tick due, ConstRow values, double viewTick, EntityId own);

    /// Fills the ticks up to `due`. Those up to `passed` the server is known to have run.
    void advance(Time now, Tick due, Tick passed, double viewTick);

    /// What the next intent would hold if it were made now.
    [[nodiscard]] ConstRow nextInput() const;

    /// The intents and the claim of an up packet.
    void write(PacketWriter& packet, PacketContents& contents);

private:
    struct WaitingAction {
        Tick tick;
        Time time;
        ActionStart start;
        std::vector<Value> values;
    };

    [[nodiscard]] bool hasBacklog(Tick due) const;
    [[nodiscard]] bool actsNext() const;
    void makeIntent(Time now, double viewTick);

    ClientContext& context_;
    const Reporter& report_;
    InputHistory intents_;
    Predictor predictor_;
    std::deque<WaitingAction> actions_;
    ActionId lastAction_;

    std::optional<Claim> claim_; ///< Of the newest intent.
    std::vector<Value> claimed_;
};

} // namespace syncscope::netcore
