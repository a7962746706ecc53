#include "import/capture/port_survey.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostConversations = 100'000;
constexpr std::size_t kMostPortsSuggested = 4;
/// A game in progress sends within this time, so a conversation that starts later is a new one.
constexpr Micros kLongestPause = std::chrono::seconds(2);
/// A client too may talk to a few peers from one socket.
constexpr std::size_t kManyPeers = 3;
/// Systems give clients ports from here up.
constexpr std::uint16_t kFirstEphemeralPort = 32768;
/// Below this are the web, DNS and the like, which a game uses less often.
constexpr std::uint16_t kFirstRegisteredPort = 1024;

} // namespace

void PortSurvey::add(const IpPacket& packet, Time time) {
    start_ = start_.value_or(time);
    const std::size_t from = packet.source < packet.destination ? 0 : 1;
    const auto [lesser, greater] = std::minmax(packet.source, packet.destination);
    const Key key({lesser, greater}, packet.isTcp);
    if (conversations_.size() == kMostConversations && !conversations_.contains(key)) {
        return;
    }
    Conversation& conversation = conversations_[key];
    if (packet.opens ||
        (conversation.packets == 0 && !packet.isTcp && time - *start_ > kLongestPause)) {
        conversation.opener = from;
    }
    ++conversation.packets;
    conversation.bytesFrom[from] += packet.bytes;
}

PortSurvey::PeerCounts PortSurvey::peerCounts() const {
    PeerCounts peers;
    for (const auto& [key, conversation] : conversations_) {
        ++peers[key.first[0]];
        ++peers[key.first[1]];
    }
    return peers;
}

std::size_t PortSurvey::serverEnd(const Key& key, const Conversation& conversation,
                                  const PeerCounts& peers) {
    // The signs of a server, the surest first.
    const auto signsOf = [&](std::size_t end) {
        const Endpoint& own = key.first[end];
        const bool wasCalled = conversation.opener == 1 - end;
        return std::tuple(key.second && wasCalled, peers.at(own) >= kManyPeers ? peers.at(own) : 0,
                          own.port < kFirstEphemeralPort, peers.at(own), wasCalled,
                          !isPrivateAddress(own.address), conversation.bytesFrom[end]);
    };
    return signsOf(1) > signsOf(0) ? 1 : 0;
}

std::string PortSurvey::suggestion() const {
    struct Served {
        std::uint16_t port = 0;
        std::uint64_t packets = 0;
        std::size_t peers = 0;
        std::array<bool, 2> overUdpOrTcp{};
    };
    const PeerCounts peers = peerCounts();
    std::map<std::uint16_t, Served> byPort;
    for (const auto& [key, conversation] : conversations_) {
        const std::uint16_t port = key.first[serverEnd(key, conversation, peers)].port;
        Served& served = byPort.try_emplace(port, Served{port}).first->second;
        served.packets += conversation.packets;
        ++served.peers;
        served.overUdpOrTcp[key.second ? 1 : 0] = true;
    }
    std::vector<Served> ranked;
    for (const auto& [port, served] : byPort) {
        ranked.push_back(served);
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const Served& each) {
        return each.packets * (each.port < kFirstRegisteredPort ? 1 : 10);
    });
    std::vector<std::string> ports;
    for (const Served& each :
         std::span(ranked).first(std::min(ranked.size(), kMostPortsSuggested))) {
        const auto [udp, tcp] = each.overUdpOrTcp;
        ports.push_back(fmt::format("{} ({}, {}, {})", each.port,
                                    udp && tcp ? "TCP and UDP"
                                    : udp      ? "UDP"
                                               : "TCP",
                                    counted(each.packets, "packet"), counted(each.peers, "peer")));
    }
    if (ports.empty()) {
        return "it has no TCP or UDP packet at all";
    }
    return "the likeliest server port is " + ports[0] +
           (ports.size() == 1 ? "" : ", then " + joined(std::span(ports).subspan(1)));
}

std::optional<std::uint16_t> PortSurvey::serverOfClientPort(std::uint16_t port) const {
    const PeerCounts peers = peerCounts();
    std::optional<std::uint16_t> server;
    for (const auto& [key, conversation] : conversations_) {
        const std::size_t end = serverEnd(key, conversation, peers);
        const Endpoint& served = key.first[end];

        if (served.port == port) {
            return std::nullopt;
        }
        if (key.first[1 - end].port == port &&
            (conversation.opener == 1 - end || peers.at(served) >= kManyPeers)) {
            server = served.port;
        }
    }
    return server;
}

} // namespace syncscope::recorder
