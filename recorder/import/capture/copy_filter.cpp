#include "import/capture/copy_filter.hpp"

#include <pcap/dlt.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// Long enough for a traffic shaper's queue between two interfaces.
constexpr Micros kCopyDelay = std::chrono::seconds(1);
/// For a sender whose packets may look alike. It is less than any game's tick.
constexpr Micros kPromptCopyDelay = std::chrono::milliseconds(2);
/// The older form of Linux's `any` does not name the interface, so only time tells a copy there.
constexpr Micros kBridgeDelay = std::chrono::microseconds(500);
/// Bound the memory and time that a flood, or a file whose clock stands still, can take.
constexpr std::size_t kMostRemembered = 500'000;
constexpr std::size_t kMostSightings = 16;

} // namespace

void CopyFilter::forgetBefore(Time time) {
    while (!order_.empty() && (order_.front().first < time || order_.size() > kMostRemembered)) {
        const auto& [when, key] = order_.front();
        if (const auto found = seen_.find(key);
            found != seen_.end() && found->second.latest <= when) {
            seen_.erase(found);
        }
        if (const auto found = lastSerials_.find(key.second);
            found != lastSerials_.end() && found->second.second <= when) {
            lastSerials_.erase(found);
        }
        order_.pop_front();
    }
}

bool CopyFilter::isCopy(const IpPacket& packet, const Endpoint& peer, bool isDown, int linkType,
                        Time time) {
    forgetBefore(time - kCopyDelay);
    const Key key(packet.content, Flow(peer, isDown));
    order_.emplace_back(time, key);
    Seen& seen = seen_[key];
    const Micros since = seen.sent == 0 ? Micros::max() : std::chrono::abs(time - seen.latest);
    if (since > seen.memory) {
        const auto [last, isFirst] = lastSerials_.try_emplace(key.second);
        const bool isNumbered =
            isFirst ? !peer.address.isV6 && packet.serial > 1 : last->second.first != packet.serial;
        last->second = {packet.serial, time};
        seen = {.memory = isNumbered ? kCopyDelay : kPromptCopyDelay};
    }
    seen.latest = time;
    auto own = std::ranges::find(seen.bySighting, packet.sighting,
                                 &std::pair<std::uint64_t, std::uint32_t>::first);
    if (own == seen.bySighting.end()) {
        if (seen.bySighting.size() == kMostSightings) {
            return true;
        }
        own = seen.bySighting.emplace(own, packet.sighting, 0);
    } else if (linkType == DLT_LINUX_SLL && since < kBridgeDelay) {
        return true;
    }
    const bool isCopy = ++own->second <= seen.sent;
    seen.sent = std::max(seen.sent, own->second);
    return isCopy;
}

} // namespace syncscope::recorder
