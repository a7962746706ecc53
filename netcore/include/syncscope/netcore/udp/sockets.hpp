#pragma once

#include <syncscope/netcore/address.hpp>
#include <syncscope/schema/ids.hpp>

#include <memory>
#include <optional>
#include <string_view>

namespace syncscope::netcore {

/// Reads `HOST:PORT`, `[HOST]:PORT`, or a host alone, which gets `port`. A host is an IPv4 or IPv6
/// number or `localhost`; no name is looked up. Throws a UsageError otherwise.
Address parseAddress(std::string_view text, std::uint16_t port = 0);

/// Whether binding to it listens on every interface, as `0.0.0.0` and `::` do.
constexpr bool isWildcard(const Address& address) {
    return address.host == decltype(address.host){};
}

/// Where a client of `server` binds: any free port, on loopback if the server is there.
Address localAddressFor(const Address& server);

using SocketId = Id<struct SocketIdTag, std::uint32_t>;

/// What the operating system did with one socket's datagrams, counted from its opening.
struct SocketStats {
    std::uint64_t sendsRefused = 0;
    std::uint64_t receivesDropped = 0; ///< Mostly as they found the receive buffer full.
    /// What the system granted. Each datagram is charged several hundred bytes beyond its size.
    std::size_t sendBufferBytes = 0;
    std::size_t receiveBufferBytes = 0;
};

/// The UDP sockets of one thread. Only `wait` blocks.
class Sockets {
public:
    Sockets();
    Sockets(const Sockets&) = delete;
    Sockets& operator=(const Sockets&) = delete;
    ~Sockets();

    /// Port 0 takes any free one, and `::` serves IPv4 too. A socket on every interface answers
    /// each peer from the address that the peer sent to. Throws an Error if it cannot bind.
    SocketId open(const Address& local = Address::loopback(0));
    [[nodiscard]] Address localAddress(SocketId socket) const;

    /// Returns false if the system refused the datagram, which is then lost like any other.
    bool send(SocketId socket, const Datagram& datagram);

    /// The next datagram that waits, whatever its size. Its bytes last until the next `receive`.
    std::optional<Datagram> receive(SocketId socket);

    [[nodiscard]] SocketStats stats(SocketId socket) const;

    /// Sleeps until a datagram arrives on any socket, or `timeout` has passed. Take all that wait
    /// before calling it.
    void wait(Micros timeout);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::netcore
