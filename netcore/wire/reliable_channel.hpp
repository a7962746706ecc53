#pragma once

// The reliable channel: messages arrive exactly once and in order, in the spare room of packets.
//
//   for each message:  1 | number (16 bits, or the gap from the one before) | length | bits
//   at the end:        0

#include "wire/packet_writer.hpp"

#include <map>

namespace syncscope::netcore {

/// The messages in one packet: bit n of the mask stands for number `first + n`.
struct MessageSet {
    std::int64_t first = 0;
    std::uint64_t mask = 0;
};

/// How a message is accounted for.
struct MessageLabel {
    Part part = Part::Protocol;
    std::uint16_t index = 0;
    std::optional<EventId> event;
};

/// When a message that has been sent is sent again.
struct ResendRule {
    Time now;
    Micros timeout{};
    std::optional<PacketSeq> newestAcked; ///< Packets before it that have no ack are lost.
};

class ChannelSender {
public:
    ChannelSender();

    void push(const BitWriter& message, const MessageLabel& label = {});
    [[nodiscard]] std::size_t waiting() const { return entries_.size(); }
    /// Every message before this number has arrived.
    [[nodiscard]] std::int64_t delivered() const { return first_; }
    [[nodiscard]] bool hasDue(const ResendRule& rule) const;
    /// Roughly what the messages that are due take on the wire.
    [[nodiscard]] std::size_t dueBytes(const ResendRule& rule) const;

    /// Writes the messages that are due, as far as the packet stays within `limitBits`. It starts
    /// no more of them once the packet has `enoughBits`, but always tries one.
    MessageSet write(PacketWriter& packet, PacketSeq sequence, std::size_t limitBits,
                     const ResendRule& rule, std::size_t enoughBits = SIZE_MAX);
    void acknowledge(MessageSet messages);

private:
    struct Entry {
        std::size_t bits = 0;
        MessageLabel label;
        std::optional<PacketSeq> packet; ///< The latest that carried it.
        Time sent;
        bool acked = false;

        [[nodiscard]] std::size_t bytes() const { return (bits + 7) / 8; }
        [[nodiscard]] bool isDue(const ResendRule& rule) const;
    };

    [[nodiscard]] std::size_t sendable() const;

    std::int64_t first_ = 0;
    std::vector<Entry> entries_;
    std::vector<std::byte> bytes_; ///< Of the entries, one after another.
};

struct CarriedMessage {
    std::int64_t number = 0;
    BitReader bits;
};

class ChannelReceiver {
public:
    ChannelReceiver();

    /// Reads a packet's messages, and as yet takes none of them.
    std::span<const CarriedMessage> read(BitReader& packet);

    /// After `read`, and while that packet's bytes last, call this until it gives nothing. A
    /// message is valid until the next call.
    std::optional<BitReader> next();

private:
    struct Early {
        std::vector<std::byte> bytes;
        std::size_t bits = 0;
    };

    std::int64_t expected_ = 0;
    std::vector<CarriedMessage> carried_;
    std::size_t taken_ = 0;
    std::map<std::int64_t, Early> early_; ///< Those that passed a lost one.
    Early current_;
};

} // namespace syncscope::netcore
