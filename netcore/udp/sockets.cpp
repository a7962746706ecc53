#include <syncscope/netcore/udp/sockets.hpp>
#include <syncscope/schema/error.hpp>

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/steady_timer.hpp>

#include <charconv>
#include <deque>

namespace syncscope::netcore {
namespace {

namespace ip = asio::ip;

ip::address hostOf(const Address& address) {
    const auto& host = address.host;
    if (address.family == Address::Family::V4) {
        return ip::address_v4({host[0], host[1], host[2], host[3]});
    }
    return ip::address_v6(host);
}

Address toAddress(ip::address host, std::uint16_t port) {
    if (host.is_v6() && host.to_v6().is_v4_mapped()) {
        host = ip::make_address_v4(ip::v4_mapped, host.to_v6());
    }
    if (host.is_v6()) {
        return {Address::Family::V6, host.to_v6().to_bytes(), port};
    }
    const auto bytes = host.to_v4().to_bytes();
    return {Address::Family::V4, {bytes[0], bytes[1], bytes[2], bytes[3]}, port};
}

[[noreturn]] void refuseAddress(std::string_view text) {
    throw UsageError("\"" + std::string(text) +
                     "\" is not an address; write it like 127.0.0.1:4000 or [::1]:4000");
}

} // namespace

Address parseAddress(std::string_view text, std::uint16_t port) {
    std::string_view host = text;
    const std::size_t colon = text.rfind(':');
    if (colon != text.npos && colon > 0 && (text.find(':') == colon || text[colon - 1] == ']')) {
        const auto [end, fault] = std::from_chars(text.begin() + colon + 1, text.end(), port);
        if (fault != std::errc{} || end != text.end()) {
            refuseAddress(text);
        }
        host = text.substr(0, colon);
    }
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    }
    if (host == "localhost") {
        return Address::loopback(port);
    }
    asio::error_code fault;
    const ip::address number = ip::make_address(std::string(host), fault);
    // An Address has no room for the interface of a link-local one.
    if (fault || host.find('%') != host.npos) {
        refuseAddress(text);
    }
    return toAddress(number, port);
}

Address localAddressFor(const Address& server) {
    if (!hostOf(server).is_loopback()) {
        return {.family = server.family};
    }
    return server.family == Address::Family::V4 ? Address::loopback(0)
                                                : toAddress(ip::address_v6::loopback(), 0);
}

struct Sockets::Impl {
    struct Entry {
        ip::udp::socket socket;
        bool isV6 = false;
        bool watched = false; ///< A wait for it is under way.
    };

    asio::io_context context{1};
    asio::steady_timer timer{context};
    std::deque<Entry> entries;
    std::vector<std::byte> buffer = std::vector<std::byte>(65'536);
};

Sockets::Sockets() : impl_(std::make_unique<Impl>()) {}
Sockets::~Sockets() = default;

SocketId Sockets::open(const Address& local) {
    const ip::udp::endpoint endpoint(hostOf(local), local.port);
    const bool isV6 = local.family == Address::Family::V6;
    try {
        ip::udp::socket socket(impl_->context, endpoint.protocol());
        if (isV6) {
            socket.set_option(ip::v6_only(false));
        }
        socket.bind(endpoint);
        socket.non_blocking(true);
        impl_->entries.push_back({std::move(socket), isV6});
    } catch (const std::system_error& fault) {
        throw Error("cannot open UDP port " + std::to_string(local.port) + " on " +
                    endpoint.address().to_string() + ": " + fault.code().message());
    }
    return {static_cast<std::uint32_t>(impl_->entries.size() - 1)};
}

Address Sockets::localAddress(SocketId socket) const {
    const ip::udp::endpoint endpoint = impl_->entries[socket.value].socket.local_endpoint();
    return toAddress(endpoint.address(), endpoint.port());
}

bool Sockets::send(SocketId socket, const Datagram& datagram) {
    Impl::Entry& entry = impl_->entries[socket.value];
    ip::address host = hostOf(datagram.peer);
    if (entry.isV6 && host.is_v4()) {
        host = ip::make_address_v6(ip::v4_mapped, host.to_v4());
    }
    asio::error_code fault;
    entry.socket.send_to(asio::buffer(datagram.bytes.data(), datagram.bytes.size()),
                         {host, datagram.peer.port}, 0, fault);
    return !fault;
}

std::optional<Datagram> Sockets::receive(SocketId socket) {
    ip::udp::endpoint peer;
    asio::error_code fault;
    const std::size_t size = impl_->entries[socket.value].socket.receive_from(
        asio::buffer(impl_->buffer), peer, 0, fault);
    if (fault) {
        return std::nullopt;
    }
    return Datagram{toAddress(peer.address(), peer.port()), {impl_->buffer.data(), size}};
}

void Sockets::wait(Micros timeout) {
    for (Impl::Entry& entry : impl_->entries) {
        if (!std::exchange(entry.watched, true)) {
            entry.socket.async_wait(ip::udp::socket::wait_read,
                                    [&entry](const asio::error_code&) { entry.watched = false; });
        }
    }
    // A timer keeps microseconds, where run_one_for() would round up to whole milliseconds.
    impl_->timer.expires_after(timeout);
    impl_->timer.async_wait([](const asio::error_code&) {});
    impl_->context.restart();
    impl_->context.run_one();
    impl_->timer.cancel();
    impl_->context.poll();
}

} // namespace syncscope::netcore
