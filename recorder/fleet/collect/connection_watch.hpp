#pragma once

#include "fleet/collect/metrics.hpp"

#include <chrono>
#include <optional>
#include <thread>

namespace syncscope::recorder::collect {

/// Ends the connections that pass their deadline. The HTTP library's own timeout starts again with
/// every byte, so a byte now and then would keep a connection for ever.
class ConnectionWatch {
public:
    using Clock = std::chrono::steady_clock;

    ConnectionWatch(Metrics& metrics, std::size_t mostLingering);
    ConnectionWatch(const ConnectionWatch&) = delete;
    ConnectionWatch& operator=(const ConnectionWatch&) = delete;
    ~ConnectionWatch();

    /// From now on; nothing while the collector is the one that takes time.
    void allow(int socket, std::optional<Clock::duration> time);

    /// Call it before the socket is closed. Closing one whose request is still arriving would reset
    /// it, and the client would lose the refusal. So the rest is read and dropped, for a moment.
    void forget(int socket, bool mayBeSending);

private:
    void check();

    Metrics& metrics_;
    const std::size_t mostLingering_;
    std::mutex mutex_;
    std::map<int, Clock::time_point> deadlines_;
    std::map<int, Clock::time_point> lingering_; ///< By descriptors of our own.
    std::jthread thread_;
};

} // namespace syncscope::recorder::collect
