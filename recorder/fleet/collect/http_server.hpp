#pragma once

#include "fleet/collect/collector.hpp"

namespace syncscope::recorder::collect {

struct ListenOptions {
    std::string address = "127.0.0.1";
    std::uint16_t port = 0; ///< 0 takes any that is free.
    /// PEM files, both or neither.
    std::filesystem::path certificate;
    std::filesystem::path key;
};

/// Serves a collector over HTTP or HTTPS for as long as it lives, with a thread for each
/// connection.
class HttpServer {
public:
    /// Throws an Error if it cannot listen.
    HttpServer(Collector& collector, const ListenOptions& options);
    ~HttpServer();

    [[nodiscard]] const std::string& url() const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// Whether a numeric address, or "localhost", stays on this machine.
bool isLoopback(std::string_view host);

} // namespace syncscope::recorder::collect
