#pragma once

#include <syncscope/netcore/udp/sockets.hpp>

namespace syncscope::moba {

/// Time and sockets, real or virtual: all that differs between a live match and a simulated one.
/// It delivers at once and loses nothing; each GameClient adds its own link.
class Network {
public:
    virtual ~Network() = default;

    /// Since it was made.
    [[nodiscard]] virtual Micros now() const = 0;
    /// Returns then, or sooner if a datagram arrives.
    virtual void waitUntil(Micros time) = 0;

    // These are as in netcore::Sockets.
    virtual netcore::SocketId open(const netcore::Address& local) = 0;
    [[nodiscard]] virtual netcore::Address localAddress(netcore::SocketId socket) const = 0;
    virtual bool send(netcore::SocketId socket, const netcore::Datagram& datagram) = 0;
    virtual std::optional<netcore::Datagram> receive(netcore::SocketId socket) = 0;
    [[nodiscard]] virtual netcore::SocketStats stats(netcore::SocketId socket) const = 0;
};

std::unique_ptr<Network> makeRealNetwork();
std::unique_ptr<Network> makeVirtualNetwork();

} // namespace syncscope::moba
