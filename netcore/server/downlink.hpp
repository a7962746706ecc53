#pragma once

#include "server/context.hpp"
#include "wire/game_packets.hpp"

#include <syncscope/netcore/snapshot/encoder.hpp>

namespace syncscope::netcore {

/// What the server sends one client in one epoch: snapshots, and messages beside them.
class Downlink {
public:
    Downlink(const ServerContext& context, Session& session);

    /// `withAction` if the event's action is this client's own.
    void pushEvent(const Event& event, bool withAction);
    void pushVerdict(ActionId id, ActionPhase phase, Tick tick, std::string_view reason);
    void pushMark(Tick tick, std::string_view text);
    [[nodiscard]] std::size_t waitingMessages() const { return messages_.waiting(); }

    /// Whether the rate limit allows a snapshot now. If not, call `keepAlive` instead.
    bool maySendSnapshot(Time now);
    /// Sends a packet without a snapshot if the client would otherwise miss its acks.
    void keepAlive(Time now, Tick tick);
    void sendSnapshot(Time now, const SnapshotWorld& world, std::span<const Visible> visible,
                      EntityId control, std::optional<IntentSeq> lastIntent);
    void acknowledge(const PacketContents& contents);

private:
    [[nodiscard]] DownHeader headerFor(Time now, Tick tick) const;
    /// Divides what the rate limit gives one snapshot between messages and entities.
    void shareOutLimit(Time now);
    void sendMessages(Time now, const DownHeader& header);
    /// Starts a packet, and fills what the payload leaves with messages.
    PacketWriter& begin(Time now, DownHeader header, std::size_t payloadBytes,
                        PacketContents& contents);

    const ServerContext& context_;
    Session& session_;
    SnapshotEncoder encoder_;
    EncodeOptions options_;
    ChannelSender messages_;
    std::size_t messageBytes_ = SIZE_MAX; ///< What the limit leaves for those of this snapshot.
    Tick lastEventTick_;

    EntityId control_ = kNoEntity;
    std::uint32_t controlChanges_ = 0;
    std::uint32_t controlChangesAcked_ = 0;

    // Kept to reuse their memory.
    BitWriter message_;
    ActionVerdict verdict_;
    std::vector<Value> eventRow_;
};

} // namespace syncscope::netcore
