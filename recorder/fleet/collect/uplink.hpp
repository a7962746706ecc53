#pragma once

#include "fleet/collect/http_client.hpp"
#include "fleet/collect/match_folder.hpp"

namespace syncscope::recorder::collect {

struct SendOptions {
    std::string url;
    std::filesystem::path tokenFile;
    std::filesystem::path authorities;
    bool follow = false;
    /// How long to keep trying a collector that is away or busy; nothing for ever.
    std::optional<Micros> patience;
    /// For JSON Lines that name none.
    std::string matchId;
    std::string client;
    std::function<void(std::string_view)> tell;
};

/// No file can be sent: the collector stays away, or refuses the token.
class UplinkLost : public Error {
public:
    using Error::Error;
};

/// The way to a collector, which waits while that restarts or is busy. Its functions throw a
/// Refusal of what was sent, or UplinkLost.
class Uplink {
public:
    explicit Uplink(SendOptions options);

    Receipt ship(const Shipment& shipment);
    /// A clip or JSON Lines.
    Receipt upload(const std::filesystem::path& file);

private:
    Receipt post(std::string_view path, std::span<const std::byte> body, const std::string& name);
    Receipt postOnce(std::string_view path, std::span<const std::byte> body,
                     const std::string& name);

    const SendOptions options_;
    HttpClient client_;
    std::string token_;
};

} // namespace syncscope::recorder::collect
