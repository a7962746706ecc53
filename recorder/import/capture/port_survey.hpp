#pragma once

#include "import/capture/ip_packets.hpp"

#include <map>
#include <vector>

namespace syncscope::recorder {

/// Works out from a capture's conversations which ports are those of servers.
class PortSurvey {
public:
    void add(const IpPacket& packet, Time time);

    /// "the likeliest server port is 7777 (UDP, 200 packets, 2 peers)", and the next few.
    [[nodiscard]] std::string suggestion() const;

    /// The port that this one connects to, if it surely is a client's.
    [[nodiscard]] std::optional<std::uint16_t> serverOfClientPort(std::uint16_t port) const;

private:
    struct Conversation {
        std::uint64_t packets = 0;
        std::array<std::uint64_t, 2> bytesFrom{};
        /// The end that began it, if the capture shows that.
        std::optional<std::size_t> opener;
    };

    /// The lesser end first, and whether it is TCP.
    using Key = std::pair<std::array<Endpoint, 2>, bool>;
    using PeerCounts = std::map<Endpoint, std::size_t>;

    [[nodiscard]] PeerCounts peerCounts() const;
    static std::size_t serverEnd(const Key& key, const Conversation& conversation,
                                 const PeerCounts& peers);

    std::map<Key, Conversation> conversations_;
    std::optional<Time> start_;
};

} // namespace syncscope::recorder
