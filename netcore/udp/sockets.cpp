// These are the system's own calls. A header-only socket library would leave its inline functions
// in the static library, and the linker would mix them with those of a game's own version of it.

#include <syncscope/netcore/udp/sockets.hpp>

#include "udp/system_address.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <map>
#include <system_error>
#include <utility>
#include <vector>

namespace syncscope::netcore {
namespace {

/// Linux doubles it, and charges about 800 B for a small datagram. So this holds a second of input
/// from 128 clients at 60 Hz. It is a limit, and takes no memory until it is used.
constexpr int kReceiveBufferBytes = 4 << 20;
/// About 900 full datagrams, or seven for each of 128 clients. More would overflow an interface's
/// usual queue of 1,000, which drops them without telling the sender.
constexpr int kSendBufferBytes = 1 << 20;

/// The address of this host to which a datagram was sent. The socket's family says which is used.
struct LocalHost {
    in_addr four{};
    in6_addr six{};
};

/// For each recent peer, the local address that it sent to. A peer drops answers from any other.
class ReplyAddresses {
public:
    void note(const Address& peer, const LocalHost& local) {
        if (recent_.size() == kPeersInGeneration) {
            older_ = std::exchange(recent_, {});
        }
        recent_.insert_or_assign(peer, local);
    }

    [[nodiscard]] const LocalHost* find(const Address& peer) const {
        for (const auto* generation : {&recent_, &older_}) {
            if (const auto found = generation->find(peer); found != generation->end()) {
                return &found->second;
            }
        }
        return nullptr;
    }

private:
    /// A peer that is forgotten is noted again with its next datagram.
    static constexpr std::size_t kPeersInGeneration = 16'384;

    std::map<Address, LocalHost> recent_;
    std::map<Address, LocalHost> older_;
};

/// Room for either family's packet information.
struct alignas(cmsghdr) ControlBuffer {
    std::array<char, CMSG_SPACE(sizeof(in6_pktinfo))> bytes{};
};

template <class Info>
void attachInfo(msghdr& message, ControlBuffer& buffer, int level, int type, const Info& info) {
    message.msg_control = buffer.bytes.data();
    message.msg_controllen = CMSG_SPACE(sizeof info);
    const cmsghdr header{.cmsg_len = CMSG_LEN(sizeof info), .cmsg_level = level, .cmsg_type = type};
    std::memcpy(buffer.bytes.data(), &header, sizeof header);
    std::memcpy(buffer.bytes.data() + CMSG_LEN(0), &info, sizeof info);
}

std::optional<LocalHost> localHostOf(const msghdr& message) {
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr) {
        return std::nullopt;
    }
    if (header->cmsg_level == IPPROTO_IP) {
        in_pktinfo info{};
        std::memcpy(&info, CMSG_DATA(header), sizeof info);
        return LocalHost{.four = info.ipi_spec_dst};
    }
    in6_pktinfo info{};
    std::memcpy(&info, CMSG_DATA(header), sizeof info);
    return LocalHost{.six = info.ipi6_addr};
}

/// A socket that has no fixed port and sends before it receives is a client's. The system must stay
/// free to choose its source address, which changes when the device moves to another network.
enum class SocketUse : std::uint8_t { Unknown, Client, Server };

struct UdpSocket {
    explicit UdpSocket(const Address& local)
        : family(local.family), use(local.port == 0 ? SocketUse::Unknown : SocketUse::Server),
          descriptor(
              socket(isV6() ? AF_INET6 : AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {}
    UdpSocket(const UdpSocket&) = delete;
    UdpSocket& operator=(const UdpSocket&) = delete;
    ~UdpSocket() {
        if (descriptor >= 0) {
            close(descriptor);
        }
    }

    [[nodiscard]] bool isV6() const { return family == Address::Family::V6; }
    [[nodiscard]] bool set(int level, int option, int value) const {
        return setsockopt(descriptor, level, option, &value, sizeof value) == 0;
    }

    /// Without the privilege to force it, the system silently caps a buffer at net.core.rmem_max or
    /// net.core.wmem_max.
    [[nodiscard]] bool sizeBuffer(int forced, int capped, int bytes) const {
        return set(SOL_SOCKET, forced, bytes) || set(SOL_SOCKET, capped, bytes);
    }

    /// Returns false, with `errno` set, if it cannot.
    [[nodiscard]] bool bindTo(const Address& local) const {
        SystemAddress address = toSystem(local, family);
        return descriptor >= 0 && sizeBuffer(SO_RCVBUFFORCE, SO_RCVBUF, kReceiveBufferBytes) &&
               sizeBuffer(SO_SNDBUFFORCE, SO_SNDBUF, kSendBufferBytes) &&
               (!isV6() || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
               (!isWildcard(local) || (isV6() ? set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
                                              : set(IPPROTO_IP, IP_PKTINFO, 1))) &&
               bind(descriptor, address.get(), address.size) == 0;
    }

    Address::Family family;
    SocketUse use;
    int descriptor;
    ReplyAddresses replyAddresses; ///< Empty unless it serves on every interface.
    std::uint64_t sendsRefused = 0;
};

} // namespace

struct Sockets::Impl {
    std::deque<UdpSocket> sockets;
    std::vector<pollfd> watched; ///< One for each socket.
    std::vector<std::byte> buffer = std::vector<std::byte>(65'536);
};

Sockets::Sockets() : impl_(std::make_unique<Impl>()) {}
Sockets::~Sockets() = default;

SocketId Sockets::open(const Address& local) {
    const UdpSocket& socket = impl_->sockets.emplace_back(local);
    if (!socket.bindTo(local)) {
        const std::string reason = std::system_category().message(errno);
        impl_->sockets.pop_back();
        throw Error(fmt::format("cannot open a UDP port at {}: {}", local.text(), reason));
    }
    impl_->watched.push_back({.fd = socket.descriptor, .events = POLLIN});
    return {static_cast<std::uint32_t>(impl_->sockets.size() - 1)};
}

Address Sockets::localAddress(SocketId socket) const {
    SystemAddress address;
    getsockname(impl_->sockets[socket.value].descriptor, address.get(), &address.size);
    return fromSystem(address);
}

bool Sockets::send(SocketId socket, const Datagram& datagram) {
    UdpSocket& from = impl_->sockets[socket.value];
    from.use = from.use == SocketUse::Unknown ? SocketUse::Client : from.use;
    SystemAddress peer = toSystem(datagram.peer, from.family);
    iovec payload{const_cast<std::byte*>(datagram.bytes.data()), datagram.bytes.size()};
    msghdr message{
        .msg_name = peer.get(), .msg_namelen = peer.size, .msg_iov = &payload, .msg_iovlen = 1};
    ControlBuffer control;
    if (const LocalHost* local = from.replyAddresses.find(datagram.peer); local && from.isV6()) {
        attachInfo(message, control, IPPROTO_IPV6, IPV6_PKTINFO, in6_pktinfo{local->six});
    } else if (local != nullptr) {
        attachInfo(message, control, IPPROTO_IP, IP_PKTINFO,
                   in_pktinfo{.ipi_spec_dst = local->four});
    }
    bool sent = sendmsg(from.descriptor, &message, 0) >= 0;
    if (!sent && errno != EAGAIN && message.msg_controllen > 0) {
        // That address cannot be a source: it was a broadcast, or the host has lost it.
        message.msg_controllen = 0;
        sent = sendmsg(from.descriptor, &message, 0) >= 0;
    }
    from.sendsRefused += sent ? 0 : 1;
    return sent;
}

std::optional<Datagram> Sockets::receive(SocketId socket) {
    UdpSocket& at = impl_->sockets[socket.value];
    SystemAddress peer;
    iovec payload{impl_->buffer.data(), impl_->buffer.size()};
    ControlBuffer control;
    msghdr message{.msg_name = peer.get(),
                   .msg_namelen = peer.size,
                   .msg_iov = &payload,
                   .msg_iovlen = 1,
                   .msg_control = control.bytes.data(),
                   .msg_controllen = control.bytes.size()};
    const ssize_t size = recvmsg(at.descriptor, &message, 0);
    if (size < 0) {
        return std::nullopt;
    }
    const Datagram datagram{fromSystem(peer), std::span(impl_->buffer).first(size)};
    if (const auto local = localHostOf(message); local && at.use != SocketUse::Client) {
        at.use = SocketUse::Server;
        at.replyAddresses.note(datagram.peer, *local);
    }
    return datagram;
}

SocketStats Sockets::stats(SocketId socket) const {
    const UdpSocket& of = impl_->sockets[socket.value];
    std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
    socklen_t size = sizeof memory;
    getsockopt(of.descriptor, SOL_SOCKET, SO_MEMINFO, memory.data(), &size);
    return {.sendsRefused = of.sendsRefused,
            .receivesDropped = memory[SK_MEMINFO_DROPS],
            .sendBufferBytes = memory[SK_MEMINFO_SNDBUF],
            .receiveBufferBytes = memory[SK_MEMINFO_RCVBUF]};
}

void Sockets::wait(Micros timeout) {
    // poll() would round up to whole milliseconds.
    const std::int64_t micros = std::max<std::int64_t>(timeout.count(), 0);
    const timespec span{.tv_sec = micros / 1'000'000, .tv_nsec = micros % 1'000'000 * 1000};
    ppoll(impl_->watched.data(), impl_->watched.size(), &span, nullptr);
}

} // namespace syncscope::netcore
