#include "analysis/sent_packets.hpp"

#include <algorithm>

namespace syncscope::recorder {

void SentPackets::add(const Packet& sent, MatchTime time) {
    sorted_ = false;
    constexpr Micros kThinned = std::chrono::milliseconds(250);
    if (onStream_ && isNumbered(sent) &&
        (unnumbered_.empty() || time - unnumbered_.back().second >= kThinned)) {
        unnumbered_.emplace_back(sent.purpose, time);
    }
    if (!isNumbered(sent)) {
        lostCount_ |= onStream_ && sent.purpose == Purpose::Play;
        unnumbered_.emplace_back(sent.purpose, time);
    } else if (!runs_.empty() && std::get<0>(runs_.back()) == sent.epoch &&
               std::get<2>(runs_.back()) + 1 == *sent.sequence) {
        std::get<2>(runs_.back()) = *sent.sequence;
    } else {
        runs_.emplace_back(sent.epoch, *sent.sequence, *sent.sequence);
    }
}

bool SentPackets::includes(const Packet& arrived, MatchTime time) {
    if (!sorted_) {
        std::ranges::sort(runs_);
        std::ranges::sort(unnumbered_);
        sorted_ = true;
    }
    if (isNumbered(arrived)) {
        const auto after = std::ranges::upper_bound(
            runs_, std::tuple(arrived.epoch, *arrived.sequence, PacketSeq{INT64_MAX}));
        const bool isInRun = after != runs_.begin() && std::get<0>(after[-1]) == arrived.epoch &&
                             std::get<2>(after[-1]) >= *arrived.sequence;
        if (isInRun || !lostCount_) {
            return isInRun;
        }
    }
    constexpr Micros kClockError = std::chrono::milliseconds(250);
    const Micros transit =
        arrived.purpose == Purpose::Play ? Micros(std::chrono::seconds(1)) : kSentMemory;
    const auto found =
        std::ranges::lower_bound(unnumbered_, std::pair(arrived.purpose, time - transit));
    return found != unnumbered_.end() && *found <= std::pair(arrived.purpose, time + kClockError);
}

} // namespace syncscope::recorder
