#include "fleet/collect/rate_limit.hpp"

#include "fleet/collect/limits.hpp"
#include "fleet/collect/refusal.hpp"

#include <fmt/format.h>

namespace syncscope::recorder::collect {

RateLimit::Clock::duration RateLimit::timeOf(double requests) const {
    return std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(requests / perSecond_));
}

void RateLimit::begin(const std::string& holder, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    Holder& account = holders_[holder];
    if (account.running == atOnce_) {
        throw Refusal(Status::TooFast,
                      fmt::format("the token may have {} requests at once", atOnce_));
    }
    if (account.paidUntil >= now + kBurst) {
        throw Refusal(Status::TooFast,
                      fmt::format("the token may make {:g} requests a second", perSecond_));
    }
    account.paidUntil = std::max(account.paidUntil, now) + timeOf(1);
    ++account.running;
}

void RateLimit::end(const std::string& holder, double more) {
    const std::scoped_lock lock(mutex_);
    Holder& account = holders_[holder];
    account.paidUntil += timeOf(more);
    --account.running;
}

void RateLimit::prune(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(holders_, [&](const auto& each) {
        return each.second.running == 0 && each.second.paidUntil <= now;
    });
}

} // namespace syncscope::recorder::collect
