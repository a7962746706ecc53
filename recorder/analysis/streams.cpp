#include <syncscope/recorder/internal/streams.hpp>

#include "analysis/import_notes.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::recorder {
namespace {

Carrier carrierOfSide(const Side& side) {
    if (side.info.transport != Transport::Udp) {
        return side.info.transport == Transport::Tcp ? Carrier::TcpMessages
                                                     : Carrier::WebSocketMessages;
    }
    const auto captured = side.info.settings.find(kCaptureProtocolSetting);
    return captured != side.info.settings.end() && captured->second == "TCP" ? Carrier::TcpSegments
                                                                             : Carrier::Datagrams;
}

} // namespace

bool isStream(const Match& match, ClientId client) {
    const auto saysSo = [&](SideId id) { return match.side(id).info.transport != Transport::Udp; };
    return (match.server() && saysSo(*match.server())) ||
           std::ranges::any_of(ownSides(match, client), saysSo);
}

Carrier carrierOf(const Match& match) {
    std::optional<Carrier> ofClients;
    for (const Side& side : match.sides()) {
        const Carrier own = carrierOfSide(side);
        if (side.info.role == SideRole::Client) {
            ofClients = ofClients.value_or(own) == own ? own : Carrier::Datagrams;
        } else if (own != Carrier::Datagrams) {
            return own;
        }
    }
    return ofClients.value_or(Carrier::Datagrams);
}

std::string packetNoun(Carrier carrier, bool capital) {
    if (carriesMessages(carrier)) {
        return capital ? "Message" : "message";
    }
    if (carrier == Carrier::TcpSegments) {
        return capital ? "Segment" : "segment";
    }
    return capital ? "Packet" : "packet";
}

std::string_view carrierName(Carrier carrier) {
    constexpr std::array<std::string_view, kCarriers> kNames{
        "packets", "messages over TCP", "messages over WebSocket", "TCP segments"};
    return kNames[static_cast<std::size_t>(carrier)];
}

std::string_view groupName(PartGroup group, Carrier carrier) {
    return group == PartGroup::IpUdp && carrier != Carrier::Datagrams ? "IP and TCP"
                                                                      : groupName(group);
}

std::uint64_t webSocketFraming(const Histogram& sizes, Direction direction) {
    // Section 5.2: two bytes, then a longer length where 7 bits are too few, then a client's mask.
    const std::uint64_t mask = direction == Direction::Up ? 4 : 0;
    std::uint64_t bytes = 0;
    for (const auto& [size, messages] : sizes) {
        bytes += messages * (2 + (size <= 125 ? 0 : size <= 65'535 ? 2 : 8) + mask);
    }
    return bytes;
}

} // namespace syncscope::recorder
