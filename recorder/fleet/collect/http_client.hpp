#pragma once

#include "fleet/collect/refusal.hpp"

#include <filesystem>
#include <map>
#include <memory>
#include <span>

namespace syncscope::recorder::collect {

/// The collector cannot be reached at the moment.
class Unreachable : public Error {
public:
    using Error::Error;
};

/// Posts to one collector, and keeps its connection. It follows no redirect.
class HttpClient {
public:
    /// With `authorities`, a PEM file, it trusts those instead of the system's. Throws a UsageError
    /// for a URL that makes no sense.
    HttpClient(const std::string& url, const std::filesystem::path& authorities);
    ~HttpClient();

    /// Whether others on the network could read what is sent.
    [[nodiscard]] bool isExposed() const;

    struct Reply {
        Status status = Status::Ok;
        std::string body;
    };

    /// Sends `body` to a path below the URL. Throws Unreachable, or an Error where trying
    /// again will not help.
    Reply post(std::string_view path, const std::map<std::string, std::string>& query,
               const std::string& token, std::span<const std::byte> body);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder::collect
