#include "fleet/collect/connection_watch.hpp"

#include <array>
#include <cerrno>
#include <sys/socket.h>
#include <unistd.h>

namespace syncscope::recorder::collect {
namespace {

constexpr std::chrono::seconds kLinger{5};

/// Returns false once the peer has closed.
bool dropArrived(int socket) {
    std::array<char, 65536> bytes;
    for (int reads = 0; reads < 64; ++reads) {
        if (const auto size = recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT); size <= 0) {
            return size < 0 && errno == EAGAIN;
        }
    }
    return true;
}

} // namespace

ConnectionWatch::ConnectionWatch(Metrics& metrics, std::size_t mostLingering)
    : metrics_(metrics), mostLingering_(mostLingering),
      thread_([this](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
              std::this_thread::sleep_for(std::chrono::milliseconds(50));
              check();
          }
      }) {}

ConnectionWatch::~ConnectionWatch() {
    thread_.request_stop();
    thread_.join();
    for (const auto& [socket, deadline] : lingering_) {
        close(socket);
    }
}

void ConnectionWatch::allow(int socket, std::optional<Clock::duration> time) {
    const std::scoped_lock lock(mutex_);
    deadlines_[socket] = time ? Clock::now() + *time : Clock::time_point::max();
}

void ConnectionWatch::forget(int socket, bool mayBeSending) {
    const std::scoped_lock lock(mutex_);
    deadlines_.erase(socket);
    if (mayBeSending && lingering_.size() < mostLingering_) {
        if (const int own = dup(socket); own >= 0) {
            shutdown(own, SHUT_WR);
            lingering_[own] = Clock::now() + kLinger;
        }
    }
}

void ConnectionWatch::check() {
    const auto now = Clock::now();
    std::map<int, Clock::time_point> lingering;
    {
        const std::scoped_lock lock(mutex_);
        for (auto& [socket, deadline] : deadlines_) {
            if (deadline < now) {
                shutdown(socket, SHUT_RDWR);
                deadline = Clock::time_point::max();
                ++metrics_.timeouts;
            }
        }
        lingering = lingering_;
    }
    for (const auto& [socket, deadline] : lingering) {
        if (deadline < now || !dropArrived(socket)) {
            const std::scoped_lock lock(mutex_);
            lingering_.erase(socket);
            close(socket);
        }
    }
}

} // namespace syncscope::recorder::collect
