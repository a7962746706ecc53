#include <syncscope/netcore/udp/sockets.hpp>

#include "udp/system_socket.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace syncscope::netcore {
namespace {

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

/// A socket that has no fixed port and sends before it receives is a client's. The system must stay
/// free to choose its source address, which changes when the device moves to another network.
enum class SocketUse : std::uint8_t { Unknown, Client, Server };

struct UdpSocket {
    SocketUse use = SocketUse::Unknown;
    ReplyAddresses replyAddresses{}; ///< Empty unless it serves on every interface.
    std::uint64_t sendsRefused = 0;
};

} // namespace

struct Sockets::Impl {
    SystemSockets system;
    std::vector<UdpSocket> sockets;
    std::vector<std::byte> buffer = std::vector<std::byte>(65'536);
};

Sockets::Sockets() : impl_(std::make_unique<Impl>()) {}
Sockets::~Sockets() = default;

SocketId Sockets::open(const Address& local) {
    if (const std::error_code failure = impl_->system.open(local)) {
        throw Error(
            fmt::format("cannot open a UDP port at {}: {}", local.text(), failure.message()));
    }
    impl_->sockets.push_back({.use = local.port == 0 ? SocketUse::Unknown : SocketUse::Server});
    return {static_cast<std::uint32_t>(impl_->sockets.size() - 1)};
}

Address Sockets::localAddress(SocketId socket) const {
    return impl_->system.localAddress(socket.value);
}

bool Sockets::send(SocketId socket, const Datagram& datagram) {
    using Sent = SystemSockets::Sent;
    UdpSocket& from = impl_->sockets[socket.value];
    from.use = from.use == SocketUse::Unknown ? SocketUse::Client : from.use;
    const LocalHost* const local = from.replyAddresses.find(datagram.peer);
    Sent sent = impl_->system.send(socket.value, datagram, local);
    if (sent == Sent::Refused && local != nullptr) {
        // That address cannot be a source: it was a broadcast, or the host has lost it.
        sent = impl_->system.send(socket.value, datagram, nullptr);
    }
    from.sendsRefused += sent == Sent::Yes ? 0 : 1;
    return sent == Sent::Yes;
}

std::optional<Datagram> Sockets::receive(SocketId socket) {
    const auto received = impl_->system.receive(socket.value, impl_->buffer);
    if (!received) {
        return std::nullopt;
    }
    if (UdpSocket& at = impl_->sockets[socket.value];
        received->local && at.use != SocketUse::Client) {
        at.use = SocketUse::Server;
        at.replyAddresses.note(received->peer, *received->local);
    }
    return Datagram{received->peer, std::span(impl_->buffer).first(received->size)};
}

SocketStats Sockets::stats(SocketId socket) const {
    SocketStats stats = impl_->system.stats(socket.value);
    stats.sendsRefused = impl_->sockets[socket.value].sendsRefused;
    return stats;
}

void Sockets::wait(Micros timeout) {
    impl_->system.wait(std::max(timeout, Micros::zero()));
}

} // namespace syncscope::netcore
