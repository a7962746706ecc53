#pragma once

#include <syncscope/netcore/address.hpp>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#endif

namespace syncscope::netcore {

/// A socket address as the operating system takes it.
struct SystemAddress {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;

    [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

/// For an IPv6 socket, an IPv4 address is mapped into `::ffff:0:0/96`.
SystemAddress toSystem(const Address& address, Address::Family socketFamily);
/// A mapped address becomes IPv4 again.
Address fromSystem(const SystemAddress& address);

} // namespace syncscope::netcore
