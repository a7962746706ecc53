#pragma once

// The acks in a play packet.
//
//   acks          0, or 1 | newest (15 bits) | 0 if the 32 before came too, or 1 and their mask
//                 | how long the newest was held | its arrival time, now and then
//                 | the start of a burst, if packets came in one

#include "wire/bits.hpp"

#include <syncscope/schema/ids.hpp>

#include <algorithm>
#include <optional>

namespace syncscope::netcore {

/// The resolution of the short times in headers.
inline constexpr Micros kTimeUnit{250};
inline constexpr int kSequenceBits = 15;
inline constexpr int kAckMaskBits = 32;
inline constexpr Micros kMaxHeld = std::chrono::hours(1);
// An arrival stamp wraps after 65 s, which is more than the delay can change between two.
inline constexpr Micros kStampUnit = std::chrono::milliseconds(4);
inline constexpr int kStampBits = 14;

struct AckHeader {
    PacketSeq newest;
    std::uint32_t before = 0; ///< Bit n stands for `newest - 1 - n`.
    std::int64_t heldUnits = 0;
    /// The low bits of the time at which the newest arrived, for the peer's rate control.
    std::optional<std::uint16_t> arrivalStamp;

    /// A burst's first packet waited longest on the link, so the input lead has to cover that one.
    struct Burst {
        std::int64_t packetsBefore = 0; ///< The newest, less 1.
        std::int64_t unitsEarlier = 0;
    };
    std::optional<Burst> burst; ///< Only from the server.
};

/// `unsent` is the reader's own next sequence: an ack is of a packet before it.
template <class Stream>
void serialiseAcks(Stream& stream, std::optional<AckHeader>& acks, PacketSeq unsent) {
    if (!present(stream, acks)) {
        return;
    }
    wrapping(stream, acks->newest.value, unsent.value - (1 << (kSequenceBits - 1)), kSequenceBits);
    stream.require(acks->newest.value >= 0);
    const std::int64_t earlier = std::clamp<std::int64_t>(acks->newest.value, 0, kAckMaskBits);
    const auto all = static_cast<std::uint32_t>((std::uint64_t{1} << earlier) - 1);
    bool holes = acks->before != all;
    stream.flag(holes);
    if (holes) {
        stream.fixed(acks->before, kAckMaskBits);
    }
    acks->before = holes ? acks->before & all : all;
    stream.varying(acks->heldUnits, 7);
    stream.require(acks->heldUnits <= kMaxHeld / kTimeUnit);
    if (present(stream, acks->arrivalStamp)) {
        stream.fixed(*acks->arrivalStamp, kStampBits);
    }
    if (present(stream, acks->burst)) {
        stream.varying(acks->burst->packetsBefore, 0);
        stream.varying(acks->burst->unitsEarlier, 5);
        stream.require(acks->burst->packetsBefore < earlier &&
                       acks->burst->unitsEarlier <= kMaxHeld / kTimeUnit);
    }
}

} // namespace syncscope::netcore
