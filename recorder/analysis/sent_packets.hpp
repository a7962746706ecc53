#pragma once

#include <syncscope/recorder/timeline.hpp>
#include <syncscope/schema/records/traffic.hpp>

#include <tuple>
#include <vector>

namespace syncscope::recorder {

/// Remembers what one flow's sender recorded, so that no packet counts again on arrival.
class SentPackets {
public:
    /// On a stream, one end may have numbered a message that the other, after a gap, has not.
    explicit SentPackets(bool onStream) : onStream_(onStream) {}

    void add(const Packet& sent, MatchTime time);

    /// Whether a packet that arrived is among them. One without a sequence is taken to be if its
    /// like was sent shortly before.
    bool includes(const Packet& arrived, MatchTime time);

    /// Whether includes() is certain of this packet.
    static bool isNumbered(const Packet& packet) {
        return packet.sequence &&
               (packet.purpose == Purpose::Play || packet.purpose == Purpose::Upload);
    }

private:
    /// Consecutive sequences of an epoch, from the first to the last.
    std::vector<std::tuple<Epoch, PacketSeq, PacketSeq>> runs_;
    std::vector<std::pair<Purpose, MatchTime>> unnumbered_;
    bool sorted_ = true;
    bool onStream_;
    bool lostCount_ = false; ///< A message of play on a stream was sent without a number.
};

/// How long after its sending an arrival is still recognised; mobile links have queued for 9 s.
inline constexpr Micros kSentMemory = std::chrono::seconds(10);

} // namespace syncscope::recorder
