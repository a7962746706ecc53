#pragma once

#include "import/capture/ip_packets.hpp"

#include <deque>
#include <map>
#include <vector>

namespace syncscope::recorder {

/// Finds the copies that a capture of several interfaces holds of a packet that crossed them, as
/// behind a bridge. A packet was sent as often as the place that saw it most often saw it, so a
/// game that repeats itself loses nothing.
class CopyFilter {
public:
    /// The server's end is left out of the comparison, as forwarding to a container changes it.
    bool isCopy(const IpPacket& packet, const Endpoint& peer, bool isDown, int linkType, Time time);

private:
    using Flow = std::pair<Endpoint, bool>;
    using Key = std::pair<std::uint64_t, Flow>;

    struct Seen {
        Time latest;
        Micros memory{}; ///< How long after `latest` a copy may come.
        std::uint32_t sent = 0;
        std::vector<std::pair<std::uint64_t, std::uint32_t>> bySighting;
    };

    void forgetBefore(Time time);

    std::map<Key, Seen> seen_;
    std::deque<std::pair<Time, Key>> order_;
    std::map<Flow, std::pair<std::uint64_t, Time>> lastSerials_;
};

} // namespace syncscope::recorder
