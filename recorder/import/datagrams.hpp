#pragma once

// Finds the UDP datagram, or the fragment of one, in a captured frame.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace syncscope::recorder {

struct IpAddress {
    std::array<std::uint8_t, 16> bytes{}; ///< IPv4 takes the first four.
    bool isV6 = false;

    friend auto operator<=>(const IpAddress&, const IpAddress&) = default;
};

std::optional<IpAddress> parseIpAddress(const std::string& text);
/// "10.0.0.1:5000" or "[::1]:5000"
std::string endpointText(const IpAddress& address, std::uint16_t port);

struct CapturedDatagram {
    IpAddress source;
    IpAddress destination;
    /// The source's and the destination's. Only a datagram's first fragment has them.
    std::optional<std::pair<std::uint16_t, std::uint16_t>> ports;
    std::optional<std::uint32_t> fragmentId;
    std::uint32_t bytes = 0; ///< As its IP header says, however little of it was captured.
    std::uint32_t headerBytes = 0;
};

bool isKnownLinkType(int linkType);

/// Nothing for any other protocol. Throws an Error if the capture stops short of the UDP ports.
std::optional<CapturedDatagram> datagramOfFrame(int linkType, std::span<const std::uint8_t> frame);

} // namespace syncscope::recorder
