#pragma once

// netcore's calls to the operating system, which system_socket_*.cpp make for each. A header-only
// socket library would leave its inline functions in the static library, and the linker would mix
// them with those of a game's own version of it.

#include <syncscope/netcore/udp/sockets.hpp>

#include <span>
#include <system_error>

namespace syncscope::netcore {

/// Linux doubles it, and charges about 800 B for a small datagram. So this holds a second of input
/// from 128 clients at 60 Hz. It is a limit, and takes no memory until it is used.
inline constexpr int kReceiveBufferBytes = 4 << 20;
/// About 900 full datagrams, or seven for each of 128 clients. More would overflow an interface's
/// usual queue of 1,000, which drops them without telling the sender.
inline constexpr int kSendBufferBytes = 1 << 20;

/// The address of this host to which a datagram was sent, in the family that the system gave it.
struct LocalHost {
    Address::Family family = Address::Family::V4;
    decltype(Address::host) bytes{};
};

/// The non-blocking UDP sockets of one thread, numbered from 0.
class SystemSockets {
public:
    enum class Sent : std::uint8_t { Yes, BufferFull, Refused };

    struct Received {
        Address peer;
        std::size_t size = 0;
        std::optional<LocalHost> local; ///< Only for a socket on every interface.
    };

    SystemSockets();
    SystemSockets(const SystemSockets&) = delete;
    SystemSockets& operator=(const SystemSockets&) = delete;
    ~SystemSockets();

    /// Adds a socket, or returns what kept it from that.
    std::error_code open(const Address& local);
    [[nodiscard]] Address localAddress(std::size_t socket) const;

    /// Without `from`, the system chooses the source address.
    Sent send(std::size_t socket, const Datagram& datagram, const LocalHost* from);
    std::optional<Received> receive(std::size_t socket, std::span<std::byte> into);

    /// All but `sendsRefused`.
    [[nodiscard]] SocketStats stats(std::size_t socket) const;

    /// `timeout` is not negative.
    void wait(Micros timeout);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::netcore
