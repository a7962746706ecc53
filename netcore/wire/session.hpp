#pragma once

// One end of an epoch: numbered, sealed packets and their acks.
//
//   in the clear  1 | sequence (15 bits)
//   sealed        purpose | acks | body, padded to a byte
//                 tag (16 bytes)

#include "wire/ack_header.hpp"
#include "wire/handshake.hpp"
#include "wire/rate_controller.hpp"
#include "wire/reliable_channel.hpp"

#include <bitset>

namespace syncscope::netcore {

inline constexpr std::size_t kSessionHeaderBytes = 2;
inline constexpr std::size_t kMaxBodyBits =
    (kMaxDatagramBytes - kSessionHeaderBytes - kTagBytes) * 8;

/// What a packet carried, remembered until its ack.
struct PacketContents {
    Purpose purpose = Purpose::Play;
    std::optional<Tick> snapshot;
    std::uint16_t part = 0;
    std::optional<IntentSeq> firstIntent;
    std::uint16_t intentCount = 0;
    MessageSet messages;
    std::uint32_t announcement = 0; ///< Numbers a header field that is repeated until acked.
};

/// An authentic packet, valid until the next is opened.
struct Incoming {
    Packet record; ///< Its fate is Accepted unless it is to be dropped unread.
    std::optional<AckHeader> acks;
    BitReader body;
    bool newest = false;
};

/// The first ack of a packet, from which clocks are read.
struct RttSample {
    Time sent;
    Micros held{};
    Micros roundTrip{};
    /// The same for the first packet of a burst, if the peer told of one.
    std::optional<Time> burstSent;
    Micros burstHeld{};
};

/// Why a peer ended the session.
struct DisconnectMessage {
    std::string reason;
    bool mayReconnect = false; ///< Nothing speaks against connecting again at once.
};

class Session {
public:
    Session(Time now, Reporter report, Direction outgoing, const Address& peer,
            const SessionKeys& keys, Outbox& outbox, const PathHints& hints = {});

    /// Starts a packet; write its body, then `send` it.
    PacketWriter& begin(Time now, Purpose purpose = Purpose::Play);
    void send(Time now, PacketContents contents);
    /// Tells the peer, in a few copies as nothing is resent after, and closes.
    void sendDisconnect(Time now, const DisconnectMessage& message);
    /// Whatever arrives from now on is stale.
    void close() { closed_ = true; }

    /// Nothing unless the peer sealed it. Whatever is opened must be settled.
    std::optional<Incoming> open(Time now, const Datagram& datagram);
    static DisconnectMessage readDisconnect(Incoming& packet);

    /// Records the packet with its fate, and acknowledges it from now on if that is Accepted.
    void settle(const Incoming& packet);

    /// Records a packet's acks, and calls `onAcked(const PacketContents&)` once for each own
    /// packet.
    template <class OnAcked>
    std::optional<RttSample> takeAcks(const Incoming& packet, OnAcked onAcked) {
        if (!packet.acks) {
            return std::nullopt;
        }
        int ackedPackets = 0;
        std::uint64_t mask = std::uint64_t{packet.acks->before} << 1 | 1;
        for (PacketSeq acked = packet.acks->newest; mask != 0; acked = acked - 1, mask >>= 1) {
            if (Sent* sent = (mask & 1) != 0 ? findSent(acked) : nullptr; sent && !sent->acked) {
                sent->acked = true;
                ++ackedPackets;
                rate_.onDelivered(sent->bytes);
                onAcked(sent->contents);
            }
        }
        return noteAcks(packet, ackedPackets);
    }

    [[nodiscard]] RateController& rate() { return rate_; }
    [[nodiscard]] const Reporter& report() const { return report_; }
    [[nodiscard]] const Address& peer() const { return peer_; }
    [[nodiscard]] bool isClosed() const { return closed_; }
    [[nodiscard]] PacketSeq nextSequence() const { return next_; }
    [[nodiscard]] Time lastHeard() const { return lastHeard_; }
    [[nodiscard]] Time lastSent() const { return lastSent_; }
    [[nodiscard]] Micros roundTrip() const { return roundTrip_.value_or(Micros{}); }
    [[nodiscard]] ResendRule resendRule(Time now) const;
    /// Whether so much has come since the last packet out that acks would soon be missed.
    [[nodiscard]] bool owesAcks() const;
    /// The share of the latest packets that did not arrive.
    [[nodiscard]] double incomingLoss() const;
    /// The same of this side's own, as acks tell it. It rises slowly, since two losses that chance
    /// to fall together say little of a link, and it falls quickly when the link heals.
    [[nodiscard]] double outgoingLoss() const { return std::min(recentLoss_, lastingLoss_); }

private:
    static constexpr std::size_t kReplayWindow = 256;
    static constexpr std::size_t kRemembered = 1024;

    struct Sent {
        std::optional<PacketSeq> sequence;
        Time time;
        PacketContents contents;
        std::size_t bytes = 0;
        double sentBytes = 0; ///< The rate controller's counts, just after it was sent.
        double deliveredBytes = 0;
        bool acked = false;
    };

    Sent* findSent(PacketSeq sequence);
    Fate markSeen(PacketSeq sequence);
    AckHeader makeAcks(Time now);
    std::optional<RttSample> noteAcks(const Incoming& packet, int ackedPackets);
    std::optional<RttSample> noteProgress(Time now, const AckHeader& acks, int ackedPackets);
    void noteArrivalStamp(Time now, const AckHeader& acks);
    std::optional<Time> timeSent(PacketSeq sequence);

    Reporter report_;
    Direction outgoing_;
    Address peer_;
    Key sendKey_;
    Key receiveKey_;
    Outbox& outbox_;
    bool closed_ = false;

    PacketWriter writer_;
    PacketSeq next_;
    Time lastSent_;
    std::vector<Sent> sent_;
    std::optional<PacketSeq> newestAcked_;
    std::optional<Micros> roundTrip_;
    double recentLoss_ = 0;
    double lastingLoss_ = 0;
    RateController rate_;
    Micros stampedDelay_{}; ///< By the latest arrival stamp; the next is unwrapped near it.

    std::array<std::byte, kMaxDatagramBytes> plain_{};
    PacketSeq newestSeen_{-1};
    std::bitset<kReplayWindow> seen_; ///< Bit n stands for `newestSeen_ - n`.
    Time lastHeard_;
    std::optional<Packet> newestAccepted_; ///< Without its spans.
    std::uint32_t acceptedBefore_ = 0;
    int acceptedSinceSend_ = 0;
    /// Of those, the one that ended the longest silence.
    struct {
        PacketSeq sequence;
        Time arrival;
        Micros silence{};
    } burstStart_;
    std::optional<Time> lastStampSent_;
};

} // namespace syncscope::netcore
