#pragma once

#include "client/clock_sync.hpp"
#include "client/connector.hpp"
#include "client/input_sampler.hpp"
#include "client/interpolator.hpp"
#include "client/uploader.hpp"

namespace syncscope::netcore {

/// A client's state for one connection (an *epoch*). A reconnect starts with a new one, so no stale
/// state survives it.
class ServerConnection {
public:
    ServerConnection(ClientContext& context, Time now, const SessionOffer& offer);

    [[nodiscard]] Session& session() { return session_; }
    [[nodiscard]] const SessionSettings& terms() const { return terms_; }
    /// Learns how often the game updates, which it can even before the epoch is under way.
    void noteUpdate(Time now) { clocks_.addUpdate(now); }
    void noteReading(Time now, const ClockReading& reading);
    /// The newest that the server has told.
    [[nodiscard]] Tick tick() const { return newestTick_; }

    /// Settles an accepted play packet, and takes what it carries.
    void receive(Incoming& packet);
    void update(Time now);

    std::optional<ActionId> act(Time now, ConstRow values);
    void mark(Time now, std::string_view text);
    void predictionSwitched(Time now);

    /// Fills in the scene's times and entities. Returns false before the first snapshot.
    bool frame(Time now, Scene& scene);

private:
    static constexpr std::size_t kMaxWaitingMarks = 1024;

    void applySnapshot(Time now, const DownHeader& header, std::optional<Tick> before);
    void acknowledge(const PacketContents& contents);
    std::optional<IntentSeq> lastIntentOf(const DownHeader& header);
    void reportSnapshot(const Incoming& packet, const DownHeader& header, const Decoded& decoded);
    void reportControl(Time now) const;
    void collectEventIds(std::span<const CarriedMessage> messages);
    void takeMessage(Time now, BitReader message);
    void takeEvent(Time now, BitReader& message);

    [[nodiscard]] double renderTick(Time now) const;
    /// The render time that the player is looking at.
    [[nodiscard]] double viewTick(Time now) const;
    [[nodiscard]] UpLinkState upLink();
    [[nodiscard]] bool isSendDue(Time now);
    void send(Time now);

    ClientContext& context_;
    SessionSettings terms_;
    Session session_;
    const Reporter& report_;
    ClockSync clocks_;
    SnapshotDecoder decoder_;
    Interpolator interpolator_;
    ChannelSender outgoing_;
    ChannelReceiver incoming_;
    Uploader uploader_;
    std::optional<InputSampler> sampler_; ///< From the first snapshot on.

    Tick newestTick_;
    Tick lastEventTick_;
    EntityId own_ = kNoEntity;
    std::optional<std::int64_t>
        sendSlot_;           ///< The period of the upload timer that has had its packet.
    double packetBytes_ = 0; ///< The mean size of the latest input packets.

    std::optional<Time> lastFrame_;
    double lastRenderTick_ = 0;

    // Kept to reuse their memory.
    std::vector<EventId> eventIds_;
    std::vector<Value> eventRow_;
    std::vector<ShownEntity> shown_;
};

} // namespace syncscope::netcore
