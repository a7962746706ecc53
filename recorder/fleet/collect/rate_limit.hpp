#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace syncscope::recorder::collect {

/// How fast each holder of a token may send. Any thread may use it.
class RateLimit {
public:
    using Clock = std::chrono::steady_clock;

    RateLimit(double perSecond, unsigned atOnce) : perSecond_(perSecond), atOnce_(atOnce) {}

    /// Throws a Refusal if the holder must wait. Otherwise end() must follow.
    void begin(const std::string& holder, Clock::time_point now);
    /// `more` is what the request has cost beyond one, in requests.
    void end(const std::string& holder, double more);
    /// Forgets those who owe nothing.
    void prune(Clock::time_point now);

private:
    struct Holder {
        Clock::time_point paidUntil; ///< When its requests so far would be over, at the even rate.
        unsigned running = 0;
    };

    [[nodiscard]] Clock::duration timeOf(double requests) const;

    const double perSecond_;
    const unsigned atOnce_;
    std::mutex mutex_;
    std::map<std::string, Holder> holders_;
};

} // namespace syncscope::recorder::collect
