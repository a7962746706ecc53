#include "udp/system_socket.hpp"

#include "udp/system_address.hpp"

#include <syncscope/schema/error.hpp>

#include <mswsock.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace syncscope::netcore {
namespace {

/// One message of packet information. An IPv4 datagram has IPv4's, even on an IPv6 socket.
struct PacketInfo {
    WSACMSGHDR header;
    union {
        IN_PKTINFO four;
        IN6_PKTINFO six;
    };
};

WSABUF describeSource(PacketInfo& info, const LocalHost& source) {
    if (source.family == Address::Family::V6) {
        info.header = {sizeof info.header + sizeof info.six, IPPROTO_IPV6, IPV6_PKTINFO};
        std::memcpy(&info.six.ipi6_addr, source.bytes.data(), sizeof info.six.ipi6_addr);
    } else {
        info.header = {sizeof info.header + sizeof info.four, IPPROTO_IP, IP_PKTINFO};
        std::memcpy(&info.four.ipi_addr, source.bytes.data(), sizeof info.four.ipi_addr);
    }
    return {static_cast<ULONG>(WSA_CMSGHDR_ALIGN(info.header.cmsg_len)),
            reinterpret_cast<char*>(&info)};
}

LocalHost localHostOf(const PacketInfo& info) {
    LocalHost local;
    if (info.header.cmsg_level == IPPROTO_IP) {
        std::memcpy(local.bytes.data(), &info.four.ipi_addr, sizeof info.four.ipi_addr);
    } else {
        local.family = Address::Family::V6;
        std::memcpy(local.bytes.data(), &info.six.ipi6_addr, sizeof info.six.ipi6_addr);
    }
    return local;
}

struct OpenSocket {
    SOCKET handle = INVALID_SOCKET;
    Address::Family family{};
    LPFN_WSARECVMSG receiveMessage = nullptr;

    /// Returns false, with WSAGetLastError() set, if it cannot.
    bool bindTo(const Address& local, HANDLE arrival) {
        const auto set = [&](int level, int option, int value) {
            return setsockopt(handle, level, option, reinterpret_cast<char*>(&value),
                              sizeof value) == 0;
        };
        // Otherwise a datagram to a peer that has gone makes a later receive fail.
        BOOL reportsResets = FALSE;
        DWORD size = 0;
        WSAIoctl(handle, SIO_UDP_CONNRESET, &reportsResets, sizeof reportsResets, nullptr, 0, &size,
                 nullptr, nullptr);
        GUID function = WSAID_WSARECVMSG;
        const bool isV6 = family == Address::Family::V6;
        SystemAddress address = toSystem(local, family);
        // WSAEventSelect() also makes it non-blocking.
        return WSAIoctl(handle, SIO_GET_EXTENSION_FUNCTION_POINTER, &function, sizeof function,
                        &receiveMessage, sizeof receiveMessage, &size, nullptr, nullptr) == 0 &&
               set(SOL_SOCKET, SO_RCVBUF, kReceiveBufferBytes) &&
               set(SOL_SOCKET, SO_SNDBUF, kSendBufferBytes) &&
               set(SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1) &&
               (!isV6 || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
               (!isWildcard(local) || (set(IPPROTO_IP, IP_PKTINFO, 1) &&
                                       (!isV6 || set(IPPROTO_IPV6, IPV6_PKTINFO, 1)))) &&
               bind(handle, address.get(), address.size) == 0 &&
               WSAEventSelect(handle, arrival, FD_READ) == 0;
    }

    [[nodiscard]] std::size_t bufferBytes(int option) const {
        int bytes = 0;
        int size = sizeof bytes;
        getsockopt(handle, SOL_SOCKET, option, reinterpret_cast<char*>(&bytes), &size);
        return bytes;
    }
};

/// Any other wait is rounded up to the system's timer tick, which is usually 15.6 ms.
HANDLE makePreciseTimer() {
    constexpr DWORD kHighResolution = 2; // MinGW's headers lack its name.
    return CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS);
}

} // namespace

struct SystemSockets::Impl {
    using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

    std::vector<OpenSocket> sockets;
    std::vector<WSAPOLLFD> watched; ///< One for each socket.
    OwnedHandle arrival{CreateEventW(nullptr, TRUE, FALSE, nullptr), CloseHandle};
    OwnedHandle timer{makePreciseTimer(), CloseHandle};
};

SystemSockets::SystemSockets() : impl_(std::make_unique<Impl>()) {
    WSADATA started;
    if (!impl_->arrival || !impl_->timer || WSAStartup(MAKEWORD(2, 2), &started) != 0) {
        throw Error("cannot start Windows Sockets, or this Windows is older than version 10");
    }
}

SystemSockets::~SystemSockets() {
    for (const OpenSocket& socket : impl_->sockets) {
        closesocket(socket.handle);
    }
    WSACleanup();
}

std::error_code SystemSockets::open(const Address& local) {
    OpenSocket socket{WSASocketW(local.family == Address::Family::V6 ? AF_INET6 : AF_INET,
                                 SOCK_DGRAM, IPPROTO_UDP, nullptr, 0,
                                 WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT),
                      local.family};
    if (socket.handle == INVALID_SOCKET || !socket.bindTo(local, impl_->arrival.get())) {
        const std::error_code failure(WSAGetLastError(), std::system_category());
        closesocket(socket.handle);
        return failure;
    }
    impl_->sockets.push_back(socket);
    impl_->watched.push_back({.fd = socket.handle, .events = POLLRDNORM});
    return {};
}

Address SystemSockets::localAddress(std::size_t socket) const {
    SystemAddress address;
    getsockname(impl_->sockets[socket].handle, address.get(), &address.size);
    return fromSystem(address);
}

SystemSockets::Sent SystemSockets::send(std::size_t socket, const Datagram& datagram,
                                        const LocalHost* from) {
    const OpenSocket& through = impl_->sockets[socket];
    SystemAddress peer = toSystem(datagram.peer, through.family);
    WSABUF payload{static_cast<ULONG>(datagram.bytes.size()),
                   reinterpret_cast<char*>(const_cast<std::byte*>(datagram.bytes.data()))};
    PacketInfo info{};
    WSAMSG message{.name = peer.get(),
                   .namelen = peer.size,
                   .lpBuffers = &payload,
                   .dwBufferCount = 1,
                   .Control = from == nullptr ? WSABUF{} : describeSource(info, *from)};
    if (DWORD size = 0; WSASendMsg(through.handle, &message, 0, &size, nullptr, nullptr) == 0) {
        return Sent::Yes;
    }
    return WSAGetLastError() == WSAEWOULDBLOCK ? Sent::BufferFull : Sent::Refused;
}

std::optional<SystemSockets::Received> SystemSockets::receive(std::size_t socket,
                                                              std::span<std::byte> into) {
    const OpenSocket& at = impl_->sockets[socket];
    SystemAddress peer;
    WSABUF payload{static_cast<ULONG>(into.size()), reinterpret_cast<char*>(into.data())};
    // An IPv6 socket may get both kinds of information for an IPv4 datagram.
    std::array<PacketInfo, 2> info{};
    WSAMSG message{.name = peer.get(),
                   .namelen = peer.size,
                   .lpBuffers = &payload,
                   .dwBufferCount = 1,
                   .Control = {sizeof info, reinterpret_cast<char*>(info.data())}};
    DWORD size = 0;
    if (at.receiveMessage(at.handle, &message, &size, nullptr, nullptr) != 0) {
        return std::nullopt;
    }
    const bool hasInfo = message.Control.len > 0 && info[0].header.cmsg_len > 0;
    return Received{fromSystem(peer), size,
                    hasInfo ? std::optional(localHostOf(info[0])) : std::nullopt};
}

// Windows does not count one socket's dropped datagrams.
SocketStats SystemSockets::stats(std::size_t socket) const {
    return {.sendBufferBytes = impl_->sockets[socket].bufferBytes(SO_SNDBUF),
            .receiveBufferBytes = impl_->sockets[socket].bufferBytes(SO_RCVBUF)};
}

void SystemSockets::wait(Micros timeout) {
    // The event may be from a datagram that has been taken since.
    ResetEvent(impl_->arrival.get());
    if (timeout == Micros::zero() ||
        WSAPoll(impl_->watched.data(), static_cast<ULONG>(impl_->watched.size()), 0) > 0) {
        return;
    }
    LARGE_INTEGER due; // A negative time is from now, in tenths of microseconds.
    due.QuadPart = -10 * std::min<Micros>(timeout, std::chrono::hours(24)).count();
    SetWaitableTimer(impl_->timer.get(), &due, 0, nullptr, nullptr, FALSE);
    const std::array<HANDLE, 2> either{impl_->arrival.get(), impl_->timer.get()};
    WaitForMultipleObjects(static_cast<DWORD>(either.size()), either.data(), FALSE, INFINITE);
}

} // namespace syncscope::netcore
