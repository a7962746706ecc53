#include "import/datagrams.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <pcap/dlt.h>

#include <algorithm>
#include <arpa/inet.h>

namespace syncscope::recorder {
namespace {

using Octets = std::span<const std::uint8_t>;

constexpr std::uint8_t kUdpProtocol = 17;
constexpr std::uint32_t kUdpHeaderBytes = 8;

std::uint16_t wordAt(Octets bytes, std::size_t at) {
    return static_cast<std::uint16_t>(bytes[at] << 8 | bytes[at + 1]);
}

void needCaptured(Octets bytes, std::size_t size) {
    if (bytes.size() < size) {
        throw Error(
            "it is cut off before its UDP ports; capture at least 128 bytes of each packet");
    }
}

/// The IP packet of a frame; empty if it has none.
Octets ipPacketOf(int linkType, Octets frame) {
    if (linkType == DLT_RAW || linkType == DLT_IPV4 || linkType == DLT_IPV6) {
        return frame;
    }
    if (linkType == DLT_NULL || linkType == DLT_LOOP) {
        return frame.subspan(std::min<std::size_t>(frame.size(), 4));
    }
    std::size_t typeAt = linkType == DLT_EN10MB ? 12 : linkType == DLT_LINUX_SLL ? 14 : 0;
    for (std::size_t start = linkType == DLT_LINUX_SLL2 ? 20 : typeAt + 2; start <= frame.size();
         start += 4) {
        const std::uint16_t type = wordAt(frame, typeAt);
        if (type == 0x0800 || type == 0x86DD) {
            return frame.subspan(start);
        }
        const bool isVlanTag = type == 0x8100 || type == 0x88A8 || type == 0x9100;
        if (!isVlanTag) {
            break;
        }
        typeAt = start + 2;
    }
    return {};
}

IpAddress addressAt(Octets packet, std::size_t at, bool isV6) {
    IpAddress address{.isV6 = isV6};
    std::ranges::copy(packet.subspan(at, isV6 ? 16 : 4), address.bytes.begin());
    return address;
}

CapturedDatagram withPorts(CapturedDatagram datagram, Octets packet) {
    needCaptured(packet, datagram.headerBytes + 4);
    datagram.ports = {wordAt(packet, datagram.headerBytes),
                      wordAt(packet, datagram.headerBytes + 2)};
    datagram.headerBytes += kUdpHeaderBytes;
    return datagram;
}

std::optional<CapturedDatagram> datagramOfV4(Octets packet) {
    needCaptured(packet, 20);
    if (packet[9] != kUdpProtocol) {
        return std::nullopt;
    }
    CapturedDatagram datagram{addressAt(packet, 12, false), addressAt(packet, 16, false)};
    datagram.bytes = wordAt(packet, 2);
    datagram.headerBytes = 4 * (packet[0] & 0x0FU);
    if ((wordAt(packet, 6) & 0x3FFFU) != 0) {
        datagram.fragmentId = wordAt(packet, 4);
    }
    return (wordAt(packet, 6) & 0x1FFFU) == 0 ? withPorts(datagram, packet) : datagram;
}

std::optional<CapturedDatagram> datagramOfV6(Octets packet) {
    constexpr std::uint8_t kFragmentHeader = 44;
    needCaptured(packet, 40);
    CapturedDatagram datagram{addressAt(packet, 8, true), addressAt(packet, 24, true)};
    datagram.bytes = 40U + wordAt(packet, 4);
    datagram.headerBytes = 40;
    std::uint8_t next = packet[6];
    // Hop-by-hop options, routing and destination options may come first.
    while (next == 0 || next == 43 || next == 60 || next == kFragmentHeader) {
        needCaptured(packet, datagram.headerBytes + 8);
        const Octets header = packet.subspan(datagram.headerBytes);
        datagram.headerBytes += next == kFragmentHeader ? 8 : 8U * (header[1] + 1U);
        if (next == kFragmentHeader) {
            datagram.fragmentId = std::uint32_t{wordAt(header, 4)} << 16 | wordAt(header, 6);
            if ((wordAt(header, 2) & 0xFFF8U) != 0) {
                return header[0] == kUdpProtocol ? std::optional(datagram) : std::nullopt;
            }
        }
        next = header[0];
    }
    return next == kUdpProtocol ? std::optional(withPorts(datagram, packet)) : std::nullopt;
}

} // namespace

std::optional<IpAddress> parseIpAddress(const std::string& text) {
    IpAddress address{.isV6 = text.find(':') != std::string::npos};
    const bool parsed =
        inet_pton(address.isV6 ? AF_INET6 : AF_INET, text.c_str(), address.bytes.data()) == 1;
    return parsed ? std::optional(address) : std::nullopt;
}

std::string endpointText(const IpAddress& address, std::uint16_t port) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(address.isV6 ? AF_INET6 : AF_INET, address.bytes.data(), text.data(), text.size());
    return address.isV6 ? fmt::format("[{}]:{}", text.data(), port)
                        : fmt::format("{}:{}", text.data(), port);
}

bool isKnownLinkType(int linkType) {
    constexpr std::array kKnown{DLT_EN10MB, DLT_LINUX_SLL, DLT_LINUX_SLL2, DLT_NULL,
                                DLT_LOOP,   DLT_RAW,       DLT_IPV4,       DLT_IPV6};
    return std::ranges::count(kKnown, linkType) > 0;
}

std::optional<CapturedDatagram> datagramOfFrame(int linkType, Octets frame) {
    const Octets packet = ipPacketOf(linkType, frame);
    const int version = packet.empty() ? 0 : packet[0] >> 4;
    return version == 4 ? datagramOfV4(packet) : version == 6 ? datagramOfV6(packet) : std::nullopt;
}

} // namespace syncscope::recorder
