#include "client/prediction_smoother.hpp"

#include <algorithm>
#include <utility>

namespace syncscope::netcore {

void PredictionSmoother::cut() {
    cut_ = true;
    offsets_.clear();
}

double PredictionSmoother::fadeLeft(Time now) const {
    const Micros passed = std::max(now - fadeStart_, Micros{});
    return passed >= fadeTime_ ? 0 : 1 - toSeconds(passed) / toSeconds(fadeTime_);
}

void PredictionSmoother::fade(Time now, const RowType& type, ConstRow before, ConstRow after) {
    const auto moves = [&](std::uint16_t slot) {
        return type.field(slot).predicted && before[slot] != after[slot];
    };
    if (cut_ || std::ranges::none_of(type.smoothSlots(), moves)) {
        return;
    }
    offsets_.resize(type.width());
    const double left = fadeLeft(now);
    for (const std::uint16_t slot : type.smoothSlots()) {
        const double jump =
            moves(slot) ? type.field(slot).difference(before[slot], after[slot]) : 0;
        offsets_[slot] = offsets_[slot] * left - jump;
        for (auto* row : {&anchor_, &target_, &path_}) {
            (*row)[slot] = type.moved(slot, (*row)[slot], jump);
        }
    }
    fadeStart_ = now;
}

void PredictionSmoother::chooseAnchor(const RowType& type, Tick tick, ConstRow state,
                                      ConstRow target) {
    const bool sameTick = targetTick_ == tick + 1;
    const ConstRow outcome = sameTick ? target : state;
    const auto missed = [&](std::uint16_t slot) {
        return type.field(slot).predicted && outcome[slot] != target_[slot];
    };
    const bool follows = !cut_ && (sameTick || targetTick_ == tick);
    if (follows && std::ranges::any_of(type.smoothSlots(), missed)) {
        // The input changed on the way, so the way turns where it had got to.
        anchor_ = path_;
        anchorClock_ = pathClock_;
    } else if (!follows || !sameTick) {
        anchor_.assign(state.begin(), state.end());
        anchorClock_ = static_cast<double>(tick.value);
    }
    target_.assign(target.begin(), target.end());
    targetTick_ = tick + 1;
}

PredictionSmoother::Shown PredictionSmoother::show(Time now, double clock, const RowType& type,
                                                   Tick tick, ConstRow state, ConstRow target) {
    chooseAnchor(type, tick, state, target);
    const auto end = static_cast<double>(targetTick_.value);
    pathClock_ = std::clamp(clock, end - 1, end);
    const double toGo = anchorClock_ < end ? (end - pathClock_) / (end - anchorClock_) : 0;

    const double left = fadeLeft(now);
    if (left == 0) {
        offsets_.clear();
    }
    path_ = target_;
    shown_ = target_;
    for (const std::uint16_t slot : type.smoothSlots()) {
        const Field& field = type.field(slot);
        if (field.predicted) {
            path_[slot] = type.moved(slot, target[slot],
                                     toGo * field.difference(target[slot], anchor_[slot]));
            shown_[slot] =
                type.moved(slot, path_[slot], offsets_.empty() ? 0 : offsets_[slot] * left);
        }
    }
    return {.values = shown_, .smoothed = !offsets_.empty(), .cut = std::exchange(cut_, false)};
}

} // namespace syncscope::netcore
