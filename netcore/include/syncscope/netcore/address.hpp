#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace syncscope::netcore {

/// One end of a UDP exchange.
struct Address {
    enum class Family : std::uint8_t { V4, V6 };

    Family family = Family::V4;
    std::array<std::uint8_t, 16> host{}; ///< In network order; IPv4 takes the first four.
    std::uint16_t port = 0;

    static constexpr Address loopback(std::uint16_t port) {
        return {Family::V4, {127, 0, 0, 1}, port};
    }

    /// The IP and UDP headers of a datagram to or from here.
    [[nodiscard]] constexpr std::uint32_t headerBytes() const {
        return family == Family::V4 ? 28 : 48;
    }

    /// Such as `127.0.0.1:4000` or `[::1]:4000`.
    [[nodiscard]] std::string text() const;

    friend constexpr auto operator<=>(const Address&, const Address&) = default;
};

/// The largest UDP payload that netcore sends or accepts.
inline constexpr std::size_t kMaxDatagramBytes = 1200;

/// A UDP payload, borrowed, with the address of the other end.
struct Datagram {
    Address peer;
    std::span<const std::byte> bytes;
};

} // namespace syncscope::netcore
