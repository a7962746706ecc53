#include "udp/system_socket.hpp"

#include "udp/system_address.hpp"

#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

namespace syncscope::netcore {
namespace {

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

void attachSource(msghdr& message, ControlBuffer& buffer, const LocalHost& source) {
    if (source.family == Address::Family::V6) {
        in6_pktinfo info{};
        std::memcpy(&info.ipi6_addr, source.bytes.data(), sizeof info.ipi6_addr);
        attachInfo(message, buffer, IPPROTO_IPV6, IPV6_PKTINFO, info);
    } else {
        in_pktinfo info{};
        std::memcpy(&info.ipi_spec_dst, source.bytes.data(), sizeof info.ipi_spec_dst);
        attachInfo(message, buffer, IPPROTO_IP, IP_PKTINFO, info);
    }
}

std::optional<LocalHost> localHostOf(const msghdr& message) {
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr) {
        return std::nullopt;
    }
    LocalHost local;
    if (header->cmsg_level == IPPROTO_IP) {
        std::memcpy(local.bytes.data(), CMSG_DATA(header) + offsetof(in_pktinfo, ipi_spec_dst),
                    sizeof(in_addr));
    } else {
        local.family = Address::Family::V6;
        std::memcpy(local.bytes.data(), CMSG_DATA(header) + offsetof(in6_pktinfo, ipi6_addr),
                    sizeof(in6_addr));
    }
    return local;
}

/// Returns false, with `errno` set, if it cannot.
bool bindSocket(int descriptor, const Address& local) {
    const auto set = [&](int level, int option, int value) {
        return setsockopt(descriptor, level, option, &value, sizeof value) == 0;
    };
    // Without the privilege to force it, the system silently caps a buffer at net.core.rmem_max or
    // net.core.wmem_max.
    const auto sizeBuffer = [&](int forced, int capped, int bytes) {
        return set(SOL_SOCKET, forced, bytes) || set(SOL_SOCKET, capped, bytes);
    };
    const bool isV6 = local.family == Address::Family::V6;
    SystemAddress address = toSystem(local, local.family);
    return sizeBuffer(SO_RCVBUFFORCE, SO_RCVBUF, kReceiveBufferBytes) &&
           sizeBuffer(SO_SNDBUFFORCE, SO_SNDBUF, kSendBufferBytes) &&
           (!isV6 || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
           (!isWildcard(local) ||
            (isV6 ? set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1) : set(IPPROTO_IP, IP_PKTINFO, 1))) &&
           bind(descriptor, address.get(), address.size) == 0;
}

} // namespace

struct SystemSockets::Impl {
    std::vector<pollfd> sockets;
    std::vector<Address::Family> families;
};

SystemSockets::SystemSockets() : impl_(std::make_unique<Impl>()) {}

SystemSockets::~SystemSockets() {
    for (const pollfd& socket : impl_->sockets) {
        close(socket.fd);
    }
}

std::error_code SystemSockets::open(const Address& local) {
    const int descriptor = socket(local.family == Address::Family::V6 ? AF_INET6 : AF_INET,
                                  SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || !bindSocket(descriptor, local)) {
        const std::error_code failure(errno, std::system_category());
        if (descriptor >= 0) {
            close(descriptor);
        }
        return failure;
    }
    impl_->sockets.push_back({.fd = descriptor, .events = POLLIN});
    impl_->families.push_back(local.family);
    return {};
}

Address SystemSockets::localAddress(std::size_t socket) const {
    SystemAddress address;
    getsockname(impl_->sockets[socket].fd, address.get(), &address.size);
    return fromSystem(address);
}

SystemSockets::Sent SystemSockets::send(std::size_t socket, const Datagram& datagram,
                                        const LocalHost* from) {
    SystemAddress peer = toSystem(datagram.peer, impl_->families[socket]);
    iovec payload{const_cast<std::byte*>(datagram.bytes.data()), datagram.bytes.size()};
    msghdr message{
        .msg_name = peer.get(), .msg_namelen = peer.size, .msg_iov = &payload, .msg_iovlen = 1};
    ControlBuffer control;
    if (from != nullptr) {
        attachSource(message, control, *from);
    }
    if (sendmsg(impl_->sockets[socket].fd, &message, 0) >= 0) {
        return Sent::Yes;
    }
    return errno == EAGAIN ? Sent::BufferFull : Sent::Refused;
}

std::optional<SystemSockets::Received> SystemSockets::receive(std::size_t socket,
                                                              std::span<std::byte> into) {
    SystemAddress peer;
    iovec payload{into.data(), into.size()};
    ControlBuffer control;
    msghdr message{.msg_name = peer.get(),
                   .msg_namelen = peer.size,
                   .msg_iov = &payload,
                   .msg_iovlen = 1,
                   .msg_control = control.bytes.data(),
                   .msg_controllen = control.bytes.size()};
    const ssize_t size = recvmsg(impl_->sockets[socket].fd, &message, 0);
    if (size < 0) {
        return std::nullopt;
    }
    return Received{fromSystem(peer), static_cast<std::size_t>(size), localHostOf(message)};
}

SocketStats SystemSockets::stats(std::size_t socket) const {
    std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
    socklen_t size = sizeof memory;
    getsockopt(impl_->sockets[socket].fd, SOL_SOCKET, SO_MEMINFO, memory.data(), &size);
    return {.receivesDropped = memory[SK_MEMINFO_DROPS],
            .sendBufferBytes = memory[SK_MEMINFO_SNDBUF],
            .receiveBufferBytes = memory[SK_MEMINFO_RCVBUF]};
}

void SystemSockets::wait(Micros timeout) {
    // poll() would round up to whole milliseconds.
    const timespec span{.tv_sec = timeout.count() / 1'000'000,
                        .tv_nsec = timeout.count() % 1'000'000 * 1000};
    ppoll(impl_->sockets.data(), impl_->sockets.size(), &span, nullptr);
}

} // namespace syncscope::netcore
