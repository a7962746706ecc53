#pragma once

#include "wire/game_packets.hpp"

namespace syncscope::netcore {

/// The input of each recent tick, for replay after a rollback and for redundant sending.
///
/// Every packet repeats the *window*: the unbroken run of intents that have no ack. One that drops
/// out of it is too late to move anything, but its action goes on by the reliable channel.
class InputHistory {
public:
    /// The first intent will be for the tick after `newest`.
    InputHistory(const GameModel& model, const SessionSettings& settings, ChannelSender& messages,
                 Tick newest);

    [[nodiscard]] const IntentOrigin& origin() const { return origin_; }
    [[nodiscard]] Tick newest() const { return newest_; }
    /// How many ticks it remembers.
    [[nodiscard]] std::int64_t capacity() const { return capacity_; }
    /// Nothing for a tick before the first intent.
    [[nodiscard]] std::optional<IntentSeq> sequenceAt(Tick tick) const;
    [[nodiscard]] ConstRow row(Tick tick) const;

    /// Each fills the next tick: with an intent, or with the stand-in that the server will run.
    void add(ConstRow values, const std::optional<ActionStart>& action);
    void skip();

    /// Writes the header and the window, and notes them in the packet's contents.
    void write(PacketWriter& packet, PacketContents& contents);
    void acknowledge(const PacketContents& contents);

private:
    void shrinkWindowTo(Tick first);
    /// The most that the window could take on the wire.
    [[nodiscard]] std::size_t windowBits() const;

    const GameModel& model_;
    ChannelSender& messages_;
    std::int64_t capacity_;
    std::size_t maxRowBits_;
    TickRing<std::optional<ActionStart>> ring_;
    FallbackInput fallback_;
    IntentOrigin origin_;
    bool originAcked_ = false;
    Tick newest_;
    Tick windowStart_;
    Tick sentThrough_;
};

} // namespace syncscope::netcore
