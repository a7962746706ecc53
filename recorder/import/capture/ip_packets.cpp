#include "import/capture/ip_packets.hpp"

#include <fmt/format.h>
#include <pcap/dlt.h>

#include <algorithm>
#include <arpa/inet.h>

namespace syncscope::recorder {
namespace {

using Octets = std::span<const std::uint8_t>;

constexpr std::uint8_t kTcpProtocol = 6;
constexpr std::uint8_t kUdpProtocol = 17;
constexpr std::uint32_t kUdpHeaderBytes = 8;
constexpr std::uint32_t kLeastTcpHeaderBytes = 20;
/// A snap length of 128 holds this much payload behind any usual headers.
constexpr std::size_t kHashedPayloadBytes = 24;

std::uint16_t wordAt(Octets bytes, std::size_t at) {
    return static_cast<std::uint16_t>(bytes[at] << 8 | bytes[at + 1]);
}

/// Mixes in as much of a stretch of bytes as was captured.
void mixInto(std::uint64_t& hash, Octets bytes, std::size_t at, std::size_t count) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    hash = hash * 31 + std::hash<std::string_view>()(text.substr(std::min(at, text.size()), count));
}

/// Where a frame's IP packet starts; nothing if it has none.
std::optional<std::size_t> startOfIp(int linkType, Octets frame) {
    if (linkType == DLT_RAW || linkType == DLT_IPV4 || linkType == DLT_IPV6) {
        return 0;
    }
    if (linkType == DLT_NULL || linkType == DLT_LOOP) {
        return 4;
    }
    std::size_t typeAt = linkType == DLT_EN10MB ? 12 : linkType == DLT_LINUX_SLL ? 14 : 0;
    std::size_t start = linkType == DLT_LINUX_SLL2 ? 20 : typeAt + 2;
    for (; start <= frame.size(); start += 4) {
        const std::uint16_t type = wordAt(frame, typeAt);
        if (type == 0x0800 || type == 0x86DD) {
            break;
        }
        const bool isVlanTag = type == 0x8100 || type == 0x88A8 || type == 0x9100;
        if (!isVlanTag) {
            return std::nullopt;
        }
        typeAt = start + 2;
    }
    return start;
}

IpAddress addressAt(Octets ip, std::size_t at, bool isV6) {
    IpAddress address{.isV6 = isV6};
    std::ranges::copy(ip.subspan(at, isV6 ? 16 : 4), address.bytes.begin());
    return address;
}

/// Reads what follows the IP headers.
FrameKind readTransport(std::uint8_t protocol, Octets ip, IpPacket& packet) {
    if (protocol != kUdpProtocol && protocol != kTcpProtocol) {
        return FrameKind::OtherProtocol;
    }
    packet.isTcp = protocol == kTcpProtocol;
    if (!packet.fragment || packet.fragment->isFirst) {
        const std::size_t at = packet.headerBytes;
        if (ip.size() < at + 4) {
            return packet.bytes < at + 4 ? FrameKind::Malformed : FrameKind::CutOff;
        }
        packet.source.port = wordAt(ip, at);
        packet.destination.port = wordAt(ip, at + 2);
        std::uint32_t header = packet.isTcp ? kLeastTcpHeaderBytes : kUdpHeaderBytes;
        if (packet.isTcp && ip.size() >= at + 14) {
            constexpr unsigned kFin = 0x01, kSyn = 0x02, kRst = 0x04, kAck = 0x10;
            header = std::max(header, 4U * (ip[at + 12] >> 4U));
            packet.opens = (ip[at + 13] & (kSyn | kAck)) == kSyn;
            packet.closes = (ip[at + 13] & (kFin | kRst)) != 0;
            mixInto(packet.content, ip, at + 4, 12);
        }
        packet.headerBytes += header;
    }
    if (packet.bytes < packet.headerBytes) {
        return FrameKind::Malformed;
    }
    // A short Ethernet frame has padding behind the packet.
    mixInto(packet.content, ip, packet.headerBytes,
            std::min<std::size_t>(kHashedPayloadBytes, packet.bytes - packet.headerBytes));
    packet.content += packet.bytes;
    packet.serial = packet.source.address.isV6 ? packet.content : wordAt(ip, 4);
    return FrameKind::Packet;
}

/// Under segmentation offload the header may state no length, and `wireBytes` stands in for it.
FrameKind readV4(Octets ip, std::uint32_t wireBytes, IpPacket& packet) {
    if (ip.size() < 20) {
        return FrameKind::CutOff;
    }
    packet.source.address = addressAt(ip, 12, false);
    packet.destination.address = addressAt(ip, 16, false);
    packet.bytes = wordAt(ip, 2) == 0 ? wireBytes : wordAt(ip, 2);
    packet.headerBytes = 4 * (ip[0] & 0x0FU);
    if (const unsigned place = wordAt(ip, 6); (place & 0x3FFFU) != 0) {
        packet.fragment = {wordAt(ip, 4), (place & 0x1FFFU) == 0, (place & 0x2000U) == 0};
    }
    mixInto(packet.content, ip, 4, 4);
    mixInto(packet.sighting, ip, 8, 1);
    return packet.headerBytes < 20 ? FrameKind::Malformed : readTransport(ip[9], ip, packet);
}

FrameKind readV6(Octets ip, std::uint32_t wireBytes, IpPacket& packet) {
    constexpr std::uint8_t kFragmentHeader = 44;
    if (ip.size() < 40) {
        return FrameKind::CutOff;
    }
    packet.source.address = addressAt(ip, 8, true);
    packet.destination.address = addressAt(ip, 24, true);
    packet.bytes = wordAt(ip, 4) == 0 ? wireBytes : 40U + wordAt(ip, 4);
    packet.headerBytes = 40;
    mixInto(packet.sighting, ip, 7, 1);
    std::uint8_t next = ip[6];
    // Hop-by-hop options, routing and destination options may come first.
    while ((next == 0 || next == 43 || next == 60 || next == kFragmentHeader) &&
           (!packet.fragment || packet.fragment->isFirst)) {
        if (ip.size() < packet.headerBytes + 8) {
            return FrameKind::CutOff;
        }
        const Octets header = ip.subspan(packet.headerBytes);
        packet.headerBytes += next == kFragmentHeader ? 8 : 8U * (header[1] + 1U);
        if (next == kFragmentHeader) {
            packet.fragment = {std::uint32_t{wordAt(header, 4)} << 16 | wordAt(header, 6),
                               (wordAt(header, 2) & 0xFFF8U) == 0, (header[3] & 1U) == 0};
            mixInto(packet.content, header, 2, 6);
        }
        next = header[0];
    }
    return readTransport(next, ip, packet);
}

} // namespace

std::optional<IpAddress> parseIpAddress(const std::string& text) {
    IpAddress address{.isV6 = text.find(':') != std::string::npos};
    const bool parsed =
        inet_pton(address.isV6 ? AF_INET6 : AF_INET, text.c_str(), address.bytes.data()) == 1;
    return parsed ? std::optional(address) : std::nullopt;
}

std::string addressText(const IpAddress& address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(address.isV6 ? AF_INET6 : AF_INET, address.bytes.data(), text.data(), text.size());
    return text.data();
}

std::string endpointText(const Endpoint& endpoint) {
    const std::string address = addressText(endpoint.address);
    return fmt::format("{}:{}", endpoint.address.isV6 ? "[" + address + "]" : address,
                       endpoint.port);
}

bool isPrivateAddress(const IpAddress& address) {
    const unsigned first = address.bytes[0];
    const unsigned second = address.bytes[1];
    if (address.isV6) {
        return first == 0 || first >= 0xFC;
    }
    return first == 10 || first == 127 || (first == 172 && second / 16 == 1) ||
           (first == 192 && second == 168);
}

FrameKind readFrame(const CapturedFrame& frame, IpPacket& packet) {
    constexpr std::array kKnownLinks{DLT_EN10MB, DLT_LINUX_SLL, DLT_LINUX_SLL2, DLT_NULL,
                                     DLT_LOOP,   DLT_RAW,       DLT_IPV4,       DLT_IPV6};
    if (std::ranges::count(kKnownLinks, frame.linkType) == 0) {
        return FrameKind::UnknownLink;
    }
    const auto start = startOfIp(frame.linkType, frame.bytes);
    if (!start || *start >= frame.bytes.size()) {
        return start ? FrameKind::CutOff : FrameKind::OtherProtocol;
    }
    packet = {.sighting = frame.interface};
    mixInto(packet.sighting, frame.bytes, 0, *start);
    const Octets ip = frame.bytes.subspan(*start);
    // No offload merges more than this.
    constexpr std::size_t kMostWireBytes = 1'000'000;
    const auto wireBytes = static_cast<std::uint32_t>(
        std::clamp<std::size_t>(frame.wireBytes, *start, *start + kMostWireBytes) - *start);
    const int version = ip[0] >> 4;
    return version == 4   ? readV4(ip, wireBytes, packet)
           : version == 6 ? readV6(ip, wireBytes, packet)
                          : FrameKind::OtherProtocol;
}

} // namespace syncscope::recorder
