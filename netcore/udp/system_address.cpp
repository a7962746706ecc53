#include "udp/system_address.hpp"

#include <syncscope/netcore/udp/sockets.hpp>
#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace syncscope::netcore {
namespace {

constexpr std::array<std::uint8_t, 12> kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
constexpr Address kLoopbackV6{Address::Family::V6,
                              {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};

Address unmapped(const Address& six) {
    const auto& host = six.host;
    if (!std::ranges::equal(std::span(host).first(kMappedPrefix.size()), kMappedPrefix)) {
        return six;
    }
    return {Address::Family::V4, {host[12], host[13], host[14], host[15]}, six.port};
}

template <class Native>
SystemAddress wrapped(const Native& native) {
    SystemAddress address{.size = sizeof native};
    std::memcpy(&address.storage, &native, sizeof native);
    return address;
}

[[noreturn]] void refuseAddress(std::string_view text) {
    throw UsageError("\"" + std::string(text) +
                     "\" is not an address; write it like 127.0.0.1:4000 or [::1]:4000");
}

} // namespace

SystemAddress toSystem(const Address& address, Address::Family socketFamily) {
    if (address.family == Address::Family::V4 && socketFamily == Address::Family::V4) {
        sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(address.port)};
        std::memcpy(&four.sin_addr, address.host.data(), sizeof four.sin_addr);
        return wrapped(four);
    }
    auto host = address.host;
    if (address.family == Address::Family::V4) {
        std::copy_n(address.host.begin(), 4, std::ranges::copy(kMappedPrefix, host.begin()).out);
    }
    sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    std::memcpy(&six.sin6_addr, host.data(), host.size());
    return wrapped(six);
}

Address fromSystem(const SystemAddress& address) {
    Address result;
    if (address.storage.ss_family == AF_INET) {
        sockaddr_in four{};
        std::memcpy(&four, &address.storage, sizeof four);
        std::memcpy(result.host.data(), &four.sin_addr, sizeof four.sin_addr);
        result.port = ntohs(four.sin_port);
        return result;
    }
    sockaddr_in6 six{};
    std::memcpy(&six, &address.storage, sizeof six);
    result.family = Address::Family::V6;
    std::memcpy(result.host.data(), &six.sin6_addr, result.host.size());
    result.port = ntohs(six.sin6_port);
    return unmapped(result);
}

Address parseAddress(std::string_view text, std::uint16_t port) {
    std::string_view host = text;
    const std::size_t colon = text.rfind(':');
    if (colon != text.npos && colon > 0 && (text.find(':') == colon || text[colon - 1] == ']')) {
        const char* const last = text.data() + text.size();
        const auto [end, fault] = std::from_chars(text.data() + colon + 1, last, port);
        if (fault != std::errc{} || end != last) {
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
    const std::string number(host);
    Address address{.port = port};
    if (inet_pton(AF_INET, number.c_str(), address.host.data()) == 1) {
        return address;
    }
    address.family = Address::Family::V6;
    if (inet_pton(AF_INET6, number.c_str(), address.host.data()) != 1) {
        refuseAddress(text);
    }
    return unmapped(address);
}

Address localAddressFor(const Address& server) {
    if (server.family == Address::Family::V4) {
        return server.host[0] == 127 ? Address::loopback(0) : Address{};
    }
    return server.host == kLoopbackV6.host ? kLoopbackV6 : Address{.family = server.family};
}

} // namespace syncscope::netcore
