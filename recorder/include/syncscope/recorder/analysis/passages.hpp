#pragma once

// What became of each packet, from whichever sides recorded it.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

enum class Delivery : std::uint8_t {
    Unknown, ///< No record tells, as for a packet still under way when a side ends.
    Arrived,
    Late, ///< It arrived, but the receiver had no more use for it or refused it.
    Lost,
};

/// One packet's way from its sender to its receiver.
struct Passage {
    /// When it was sent; without the sender's record, when it arrived or should have.
    MatchTime time;
    Direction direction = Direction::Down;
    Epoch epoch;
    std::optional<PacketSeq> sequence;
    Purpose purpose = Purpose::Play;
    std::uint32_t bytes = 0; ///< 0 for a lost packet that is known only as a hole in the sequence.
    std::optional<Tick> snapshotTick;
    std::optional<MatchTime> sent;
    std::optional<MatchTime> arrived; ///< Of its first copy.
    Delivery delivery = Delivery::Unknown;

    /// One way, so it is off by as much as the client's ClockMap::uncertainty.
    [[nodiscard]] std::optional<Micros> transit() const {
        return sent && arrived ? std::optional(*arrived - *sent) : std::nullopt;
    }
};

/// A packet that takes longer than this counts as lost.
inline constexpr Micros kLongestTransit = std::chrono::seconds(30);

/// A client's packets of one direction whose `time` is in a range, by time. A packet is lost if
/// its receiver lacks it, but got a later one or kept the connection for 2 s more; without the
/// receiver's side, if the acks that the sender got pass it over. Neither a recorder's gap nor a
/// connection that has ended makes one lost.
std::vector<Passage> passagesOf(const Match& match, ClientId client, Direction direction,
                                TimeRange range);

} // namespace syncscope::recorder
