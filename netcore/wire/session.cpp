#include "wire/session.hpp"

#include <bit>

namespace syncscope::netcore {
namespace {

using namespace std::chrono_literals;

/// A sequence may lie this far behind the newest; the rest of its range is for outages.
constexpr std::int64_t kSequenceLookBack = 2048;
constexpr int kDisconnectCopies = 3;
constexpr Micros kStampInterval = 120ms;
/// Packets are a burst if the silence before them was this many times their spacing.
constexpr int kBurstContrast = 3;

template <class Stream>
void serialisePurpose(Stream& stream, Purpose& purpose) {
    bool play = purpose == Purpose::Play;
    bool upload = purpose == Purpose::Upload;
    stream.flag(play);
    if (!play) {
        stream.flag(upload);
    }
    purpose = play ? Purpose::Play : upload ? Purpose::Upload : Purpose::Disconnect;
}

template <class Carrier>
std::optional<IntentSeq> lastIntentIn(const Carrier& carrier) {
    return carrier.firstIntent ? std::optional(*carrier.firstIntent + (carrier.intentCount - 1))
                               : std::nullopt;
}

} // namespace

Session::Session(Time now, Reporter report, Direction outgoing, const Address& peer,
                 const SessionKeys& keys, Outbox& outbox, const PathHints& hints)
    : report_(report), outgoing_(outgoing), peer_(peer),
      sendKey_(outgoing == Direction::Up ? keys.up : keys.down),
      receiveKey_(outgoing == Direction::Up ? keys.down : keys.up), outbox_(outbox), lastSent_(now),
      sent_(kRemembered), rate_(now, report, hints), lastHeard_(now) {}

AckHeader Session::makeAcks(Time now) {
    const Time arrival = newestAccepted_->time;
    const auto unitsOf = [](Micros span) {
        return std::clamp(span, Micros{}, kMaxHeld) / kTimeUnit;
    };
    AckHeader acks{*newestAccepted_->sequence, acceptedBefore_, unitsOf(now - arrival)};
    if (acceptedSinceSend_ == 0) {
        return acks;
    }
    if (!lastStampSent_ || now - *lastStampSent_ >= kStampInterval) {
        lastStampSent_ = now;
        acks.arrivalStamp = arrival.time_since_epoch() / kStampUnit & ((1 << kStampBits) - 1);
    }
    const std::int64_t before = acks.newest - burstStart_.sequence;
    const Micros spread = arrival - burstStart_.arrival;
    if (outgoing_ == Direction::Down && before > 0 && before <= kAckMaskBits &&
        burstStart_.silence > kBurstContrast * spread / before) {
        acks.burst = {before - 1, unitsOf(spread)};
    }
    return acks;
}

PacketWriter& Session::begin(Time now, Purpose purpose) {
    writer_.restart();
    writer_.book(Part::IpUdp, 0, std::size_t{peer_.headerBytes()} * 8);
    writer_.book(Part::Protocol, 0, (kSessionHeaderBytes + kTagBytes) * 8);
    serialisePurpose(writer_, purpose);
    writer_.charge(Part::Protocol);
    if (purpose == Purpose::Play) {
        std::optional<AckHeader> acks;
        if (newestAccepted_) {
            acks = makeAcks(now);
        }
        serialiseAcks(writer_, acks, {});
        writer_.charge(Part::Acks);
        acceptedSinceSend_ = 0;
    }
    return writer_;
}

void Session::send(Time now, PacketContents contents) {
    writer_.finish();
    const Bytes body = writer_.written();
    const auto datagram = outbox_.add(peer_, kSessionHeaderBytes + body.size() + kTagBytes);
    const auto raw = static_cast<std::uint32_t>(next_.value) & ((1U << kSequenceBits) - 1);
    datagram[0] = static_cast<std::byte>(raw << 1 | 1);
    datagram[1] = static_cast<std::byte>(raw >> 7);
    seal(sendKey_, next_.value, datagram.first(kSessionHeaderBytes), body,
         datagram.subspan(kSessionHeaderBytes));

    report_(Packet{.time = now,
                   .direction = outgoing_,
                   .sequence = next_,
                   .rawSequence = raw,
                   .sequenceBits = kSequenceBits,
                   .bytes = static_cast<std::uint32_t>(peer_.headerBytes() + datagram.size()),
                   .purpose = contents.purpose,
                   .firstIntent = contents.firstIntent,
                   .intentCount = contents.intentCount,
                   .snapshotTick = contents.snapshot,
                   .events = writer_.events(),
                   .costs = writer_.costs()});
    if (contents.purpose == Purpose::Play) {
        lastSent_ = now;
        if (newestAccepted_) {
            report_(Ack{.time = now,
                        .direction = outgoing_,
                        .packet = next_,
                        .ackedPacket = newestAccepted_->sequence,
                        .ackedBefore = acceptedBefore_,
                        .ackedSnapshot = newestAccepted_->snapshotTick,
                        .ackedIntent = lastIntentIn(*newestAccepted_)});
        }
    }
    const std::size_t bytes = peer_.headerBytes() + datagram.size();
    rate_.onSent(now, bytes, contents.purpose == Purpose::Upload);
    sent_[next_.value % kRemembered] = {.sequence = next_,
                                        .time = now,
                                        .contents = contents,
                                        .bytes = bytes,
                                        .sentBytes = rate_.sentBytes(),
                                        .deliveredBytes = rate_.deliveredBytes()};
    ++next_;
}

void Session::sendDisconnect(Time now, const DisconnectMessage& message) {
    for (int copy = 0; copy < kDisconnectCopies; ++copy) {
        PacketWriter& packet = begin(now, Purpose::Disconnect);
        packet.flag(message.mayReconnect);
        packet.text(message.reason, kMaxReasonBytes);
        send(now, {.purpose = Purpose::Disconnect});
    }
    close();
}

DisconnectMessage Session::readDisconnect(Incoming& packet) {
    DisconnectMessage message;
    packet.body.flag(message.mayReconnect);
    packet.body.text(message.reason, kMaxReasonBytes);
    return message;
}

std::optional<Incoming> Session::open(Time now, const Datagram& datagram) {
    const Bytes bytes = datagram.bytes;
    if (bytes.size() <= kSessionHeaderBytes + kTagBytes || bytes.size() > kMaxDatagramBytes) {
        return std::nullopt;
    }
    const std::uint32_t raw = std::to_integer<std::uint32_t>(bytes[0]) >> 1 |
                              std::to_integer<std::uint32_t>(bytes[1]) << 7;
    const PacketSeq sequence{unwrapFrom(
        std::max<std::int64_t>(newestSeen_.value - kSequenceLookBack, 0), raw, kSequenceBits)};
    const auto plain = std::span(plain_).first(bytes.size() - kSessionHeaderBytes - kTagBytes);
    if (!unseal(receiveKey_, sequence.value, bytes.first(kSessionHeaderBytes),
                bytes.subspan(kSessionHeaderBytes), plain)) {
        return std::nullopt;
    }

    Incoming packet{
        .record = {.time = now,
                   .direction = outgoing_ == Direction::Up ? Direction::Down : Direction::Up,
                   .sequence = sequence,
                   .rawSequence = raw,
                   .sequenceBits = kSequenceBits,
                   .bytes = static_cast<std::uint32_t>(datagram.peer.headerBytes() + bytes.size())},
        .body = BitReader(plain),
        .newest = sequence > newestSeen_};
    packet.record.fate = markSeen(sequence);
    if (packet.record.fate == Fate::Accepted) {
        lastHeard_ = now;
    }
    serialisePurpose(packet.body, packet.record.purpose);
    if (packet.record.purpose == Purpose::Play) {
        serialiseAcks(packet.body, packet.acks, next_);
    }
    return packet;
}

Fate Session::markSeen(PacketSeq sequence) {
    if (sequence > newestSeen_) {
        seen_ <<= static_cast<std::size_t>(sequence - newestSeen_);
        newestSeen_ = sequence;
    }
    const auto behind = static_cast<std::size_t>(newestSeen_ - sequence);
    if (behind >= kReplayWindow) {
        return Fate::Stale;
    }
    if (seen_[behind]) {
        return Fate::Duplicate;
    }
    seen_[behind] = true;
    return closed_ ? Fate::Stale : Fate::Accepted;
}

void Session::settle(const Incoming& packet) {
    report_(packet.record);
    if (packet.record.fate != Fate::Accepted) {
        return;
    }
    const Micros silence = newestAccepted_ ? packet.record.time - newestAccepted_->time : Micros{};
    if (acceptedSinceSend_++ == 0 || silence > burstStart_.silence) {
        burstStart_ = {*packet.record.sequence, packet.record.time, silence};
    }
    const std::int64_t ahead =
        newestAccepted_ ? *packet.record.sequence - *newestAccepted_->sequence : INT64_MAX;
    if (ahead > 0) {
        const std::uint64_t known = std::uint64_t{acceptedBefore_} << 1 | 1;
        acceptedBefore_ =
            ahead > kAckMaskBits ? 0 : static_cast<std::uint32_t>(known << (ahead - 1));
        newestAccepted_ = packet.record;
        newestAccepted_->events = {};
    } else if (-ahead <= kAckMaskBits) {
        acceptedBefore_ |= 1U << (-ahead - 1);
    }
}

Session::Sent* Session::findSent(PacketSeq sequence) {
    Sent& sent = sent_[static_cast<std::size_t>(sequence.value) % kRemembered];
    return sent.sequence == sequence ? &sent : nullptr;
}

std::optional<Time> Session::timeSent(PacketSeq sequence) {
    const Sent* sent = findSent(sequence);
    return sent != nullptr ? std::optional(sent->time) : std::nullopt;
}

std::optional<RttSample> Session::noteAcks(const Incoming& packet, int ackedPackets) {
    const AckHeader& acks = *packet.acks;
    const Sent* sent = findSent(acks.newest);
    report_(Ack{.time = packet.record.time,
                .direction = packet.record.direction,
                .packet = packet.record.sequence,
                .ackedPacket = acks.newest,
                .ackedBefore = acks.before,
                .ackedSnapshot = sent != nullptr ? sent->contents.snapshot : std::nullopt,
                .ackedIntent = sent != nullptr ? lastIntentIn(sent->contents) : std::nullopt});
    if (acks.newest <= newestAcked_) {
        return std::nullopt;
    }
    const auto sample = noteProgress(packet.record.time, acks, ackedPackets);
    if (sample && acks.arrivalStamp) {
        noteArrivalStamp(packet.record.time, acks);
    }
    return sample;
}

std::optional<RttSample> Session::noteProgress(Time now, const AckHeader& acks, int ackedPackets) {
    const auto covered = static_cast<int>(std::min<std::int64_t>(
        acks.newest - newestAcked_.value_or(PacketSeq{-1}), kAckMaskBits + 1));
    newestAcked_ = acks.newest;
    if (acks.newest.value >= kAckMaskBits) {
        const double lost = 1 - std::popcount(acks.before) / double{kAckMaskBits};
        recentLoss_ += (lost - recentLoss_) / 64;
        lastingLoss_ += (lost - lastingLoss_) /
                        static_cast<double>(std::clamp<std::int64_t>(acks.newest.value, 64, 256));
    }
    const Sent* sent = findSent(acks.newest);
    if (sent == nullptr) {
        return std::nullopt;
    }
    const Micros held = acks.heldUnits * kTimeUnit;
    const Micros sample = std::max(now - sent->time - held, Micros{});
    roundTrip_ = roundTrip_ ? *roundTrip_ + (sample - *roundTrip_) / 8 : sample;
    rate_.onAck(now, {.roundTrip = sample,
                      .oldestUnacked = timeSent(acks.newest + 1),
                      .sentBytes = sent->sentBytes,
                      .deliveredBytes = sent->deliveredBytes,
                      .ackedPackets = ackedPackets,
                      .lostPackets = std::max(covered - ackedPackets, 0)});
    RttSample result{.sent = sent->time, .held = held, .roundTrip = sample};
    if (acks.burst) {
        result.burstSent = timeSent(acks.newest - 1 - acks.burst->packetsBefore);
        result.burstHeld = held + acks.burst->unitsEarlier * kTimeUnit;
    }
    return result;
}

void Session::noteArrivalStamp(Time now, const AckHeader& acks) {
    const Time sent = *timeSent(acks.newest);
    const std::int64_t expected = (sent.time_since_epoch() + stampedDelay_) / kStampUnit;
    const ArrivalSample sample{.sent = sent,
                               .nextSent = timeSent(acks.newest + 1),
                               .arrival =
                                   kStampUnit * unwrapFrom(expected - (1 << (kStampBits - 1)),
                                                           *acks.arrivalStamp, kStampBits),
                               .deliveredBytes = rate_.deliveredBytes()};
    stampedDelay_ = sample.delay();
    rate_.onArrival(now, sample);
}

ResendRule Session::resendRule(Time now) const {
    // Acks of later packets reveal most losses. The timer is for when nothing gets through.
    return {now, std::min<Micros>(roundTrip() * 3 / 2, 2s) + 250ms, newestAcked_};
}

bool Session::owesAcks() const {
    return acceptedSinceSend_ >= kAckMaskBits / 2;
}

double Session::incomingLoss() const {
    const std::int64_t expected = std::min<std::int64_t>(newestSeen_.value + 1, kReplayWindow);
    return expected == 0 ? 0
                         : 1 - static_cast<double>(seen_.count()) / static_cast<double>(expected);
}

} // namespace syncscope::netcore
