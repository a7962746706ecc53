#pragma once

// Finds the UDP datagram or TCP segment, or the fragment of one, in a captured frame.

#include "import/capture/capture_file.hpp"

#include <array>

namespace syncscope::recorder {

struct IpAddress {
    std::array<std::uint8_t, 16> bytes{}; ///< IPv4 takes the first four.
    bool isV6 = false;

    friend auto operator<=>(const IpAddress&, const IpAddress&) = default;
};

struct Endpoint {
    IpAddress address;
    std::uint16_t port = 0;

    friend auto operator<=>(const Endpoint&, const Endpoint&) = default;
};

std::optional<IpAddress> parseIpAddress(const std::string& text);
std::string addressText(const IpAddress& address);
/// "10.0.0.1:5000" or "[::1]:5000"
std::string endpointText(const Endpoint& endpoint);
/// Whether it belongs to a local network or to the machine itself.
bool isPrivateAddress(const IpAddress& address);

struct IpFragment {
    std::uint32_t id = 0;
    bool isFirst = false; ///< Only the first has the ports.
    bool isLast = false;
};

struct IpPacket {
    Endpoint source;
    Endpoint destination;
    bool isTcp = false;
    bool opens = false;  ///< A SYN without an ACK, which only a client sends.
    bool closes = false; ///< A FIN or an RST.
    std::optional<IpFragment> fragment;
    std::uint32_t bytes = 0; ///< As its IP header says, however little of it was captured.
    std::uint32_t headerBytes = 0;
    /// A hash of what forwarding and address translation leave as it is.
    std::uint64_t content = 0;
    /// Differs from that of the packet before, if the sender numbers them: IPv4's id, or `content`.
    std::uint64_t serial = 0;
    /// A hash of where it was seen: the interface, the link's header and the hop limit.
    std::uint64_t sighting = 0;
};

enum class FrameKind : std::uint8_t { Packet, OtherProtocol, UnknownLink, CutOff, Malformed };

/// Fills in `packet` if the frame holds one.
FrameKind readFrame(const CapturedFrame& frame, IpPacket& packet);

} // namespace syncscope::recorder
