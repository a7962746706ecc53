#pragma once

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

/// Tells a queue that fills from a stall, jitter or a change of route. Jitter leaves each period's
/// least delay as it is, and the other two raise it once; a queue raises it again and again.
class RisingDelay {
public:
    /// Samples come in order. Returns true if this one ends a period, so that the figures changed.
    bool add(MatchTime time, Micros delay) {
        constexpr Micros kPeriod = 500ms;
        if (period_ && time - period_->first < kPeriod) {
            period_->second = std::min(period_->second, delay);
            return false;
        }
        const auto ended = std::exchange(period_, std::pair(time, delay));
        if (!ended) {
            return false;
        }
        const auto [start, least] = *ended;
        if (!started_ || least < floor + (top - floor) / 2 || time - start > kHorizon) {
            started_ = true;
            floor = top = least;
            steps_ = 0;
            told = false;
        } else if (least > top + kLeastRise) {
            // The first small steps may be chance.
            since = steps_ == 0 || top - floor < 2 * kLeastRise ? start : since;
            greatestStep_ = std::max(steps_ == 0 ? Micros() : greatestStep_, least - top);
            top = least;
            lastRise = start;
            ++steps_;
        }
        return true;
    }

    [[nodiscard]] bool roseBy(Micros rise) const {
        return steps_ >= kRisingSteps && top - floor - greatestStep_ >= rise / 2 &&
               top - floor >= rise;
    }

    Micros floor{};
    Micros top{};
    MatchTime since;
    MatchTime lastRise;
    bool told = false; ///< For the rule to set. It is cleared when the delay falls back.

private:
    std::optional<std::pair<MatchTime, Micros>> period_;
    bool started_ = false;
    std::size_t steps_ = 0;
    Micros greatestStep_{};
};

} // namespace syncscope::recorder::diagnosis
