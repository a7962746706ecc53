#include "wire/reliable_channel.hpp"

namespace syncscope::netcore {
namespace {

/// How far the sender runs ahead of the oldest message without an ack, and so the most that a
/// receiver holds back.
constexpr std::int64_t kChannelWindow = 1024;
constexpr int kMessageNumberBits = 16;
constexpr int kMessageLengthOrder = 6;
constexpr std::int64_t kMessagesPerPacket = 64;
constexpr std::size_t kMaxFramingBits = 1 + kMessageNumberBits + 24 + 1;

} // namespace

bool ChannelSender::Entry::isDue(const ResendRule& rule) const {
    return !acked && (!packet || packet < rule.newestAcked || rule.now - sent >= rule.timeout);
}

ChannelSender::ChannelSender() {
    entries_.reserve(256);
    bytes_.reserve(4096);
}

void ChannelSender::push(const BitWriter& message, const MessageLabel& label) {
    entries_.push_back({.bits = message.bits(), .label = label});
    bytes_.insert(bytes_.end(), message.written().begin(), message.written().end());
}

std::size_t ChannelSender::sendable() const {
    return std::min<std::size_t>(entries_.size(), kChannelWindow);
}

bool ChannelSender::hasDue(const ResendRule& rule) const {
    return std::ranges::any_of(std::span(entries_).first(sendable()),
                               [&rule](const Entry& entry) { return entry.isDue(rule); });
}

std::size_t ChannelSender::dueBytes(const ResendRule& rule) const {
    std::size_t bytes = 0;
    for (const Entry& entry : std::span(entries_).first(sendable())) {
        bytes += entry.isDue(rule) ? entry.bytes() + 1 : 0;
    }
    return bytes;
}

MessageSet ChannelSender::write(PacketWriter& packet, PacketSeq sequence, std::size_t limitBits,
                                const ResendRule& rule, std::size_t enoughBits) {
    packet.charge(Part::Protocol);
    MessageSet written;
    std::int64_t previous = 0;
    std::size_t offset = 0;
    for (std::size_t index = 0; index < sendable(); offset += entries_[index++].bytes()) {
        Entry& entry = entries_[index];
        if (!entry.isDue(rule)) {
            continue;
        }
        const std::int64_t number = first_ + static_cast<std::int64_t>(index);
        if (packet.bits() + kMaxFramingBits + entry.bits > limitBits ||
            (written.mask != 0 &&
             (number - written.first >= kMessagesPerPacket || packet.bits() >= enoughBits))) {
            break;
        }
        packet.flag(true);
        if (written.mask == 0) {
            written.first = number;
            packet.fixed(number, kMessageNumberBits);
        } else {
            packet.varying(number - previous - 1, 0);
        }
        packet.varying(entry.bits, kMessageLengthOrder);
        packet.append(BitReader(std::span(bytes_).subspan(offset), entry.bits));

        const bool resentEvent = entry.packet && entry.label.part == Part::Event;
        packet.charge(resentEvent ? Part::EventResend : entry.label.part, entry.label.index);
        if (entry.label.event) {
            packet.noteEvent(*entry.label.event);
        }
        written.mask |= std::uint64_t{1} << (number - written.first);
        previous = number;
        entry.packet = sequence;
        entry.sent = rule.now;
    }
    packet.flag(false);
    packet.charge(Part::Protocol);
    return written;
}

void ChannelSender::acknowledge(MessageSet messages) {
    for (std::int64_t index = messages.first - first_; messages.mask != 0; ++index) {
        if ((messages.mask & 1) != 0 && index >= 0) {
            entries_[index].acked = true;
        }
        messages.mask >>= 1;
    }
    std::int64_t done = 0;
    std::int64_t doneBytes = 0;
    for (; done < std::ssize(entries_) && entries_[done].acked; ++done) {
        doneBytes += static_cast<std::int64_t>(entries_[done].bytes());
    }
    entries_.erase(entries_.begin(), entries_.begin() + done);
    bytes_.erase(bytes_.begin(), bytes_.begin() + doneBytes);
    first_ += done;
}

ChannelReceiver::ChannelReceiver() {
    carried_.reserve(kMessagesPerPacket);
}

std::span<const CarriedMessage> ChannelReceiver::read(BitReader& packet) {
    carried_.clear();
    taken_ = 0;
    std::int64_t number = 0;
    while (!packet.failed() && packet.take(1) != 0) {
        if (carried_.empty()) {
            wrapping(packet, number, expected_, kMessageNumberBits);
        } else {
            std::uint8_t gap = 0;
            packet.varying(gap, 0);
            number += gap + 1;
        }
        const BitReader bits = packet.slice(packet.takeVarying(kMessageLengthOrder));
        packet.require(number < expected_ + kChannelWindow &&
                       std::ssize(carried_) < kMessagesPerPacket);
        if (!packet.failed()) {
            carried_.push_back({number, bits});
        }
    }
    return carried_;
}

std::optional<BitReader> ChannelReceiver::next() {
    while (early_.empty() || early_.begin()->first != expected_) {
        if (taken_ == carried_.size()) {
            return std::nullopt;
        }
        const CarriedMessage& message = carried_[taken_++];
        if (message.number == expected_) {
            ++expected_;
            return message.bits;
        }
        if (message.number > expected_ && !early_.contains(message.number)) {
            BitWriter copy;
            copy.append(message.bits);
            early_[message.number] = {{copy.written().begin(), copy.written().end()}, copy.bits()};
        }
    }
    current_ = std::move(early_.extract(early_.begin()).mapped());
    ++expected_;
    return BitReader(current_.bytes, current_.bits);
}

} // namespace syncscope::netcore
