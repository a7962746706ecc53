#pragma once

#include <syncscope/schema/ids.hpp>

#include <algorithm>
#include <optional>

namespace syncscope::recorder {

/// How long a side has been recording, whatever steps its clock takes and whatever times stray.
class ElapsedTime {
public:
    /// Takes the time of the side's next record, and returns its moment. A record may be dated a
    /// little back, as a mark may.
    Micros pass(Time time) {
        const Micros back = state_ ? state_->latest - time : Micros();
        if (beforeLeap_ && !follows(*state_, time) && follows(*beforeLeap_, time)) {
            state_ = beforeLeap_;
            beforeLeap_.reset();
        }
        if (!state_) {
            state_ = {time, Micros()};
        } else if (follows(*state_, time)) {
            state_ = {std::max(state_->latest, time),
                      state_->elapsed + std::max(time - state_->latest, Micros())};
        } else {
            beforeLeap_ = state_;
            state_ = {time, state_->elapsed + (time > state_->latest ? kLeapCounts : Micros())};
        }
        return now() - (back > Micros() && back <= kLongestWait ? back : Micros());
    }

    [[nodiscard]] Micros now() const { return state_ ? state_->elapsed : Micros(); }

private:
    struct State {
        Time latest;
        Micros elapsed{};
    };

    static constexpr Micros kLongestWait = std::chrono::seconds(5);
    static constexpr Micros kMostDisorder = std::chrono::seconds(1);
    /// A longer wait cannot be told from a step, and must not push the past out of the buffer.
    static constexpr Micros kLeapCounts = std::chrono::seconds(1);

    static bool follows(const State& state, Time time) {
        return time >= state.latest - kMostDisorder && time <= state.latest + kLongestWait;
    }

    std::optional<State> state_;
    std::optional<State> beforeLeap_; ///< To go back to, if the leap was a stray time.
};

} // namespace syncscope::recorder
