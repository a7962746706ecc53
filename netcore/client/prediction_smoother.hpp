#pragma once

#include "wire/game_model.hpp"

namespace syncscope::netcore {

/// Turns predictions, which come once a tick, into a path that is smooth in every frame.
///
/// A frame lies between the newest prediction and a *target*: what the next intent would lead to if
/// it were made now. So input shows in the very frame in which it is given.
class PredictionSmoother {
public:
    explicit PredictionSmoother(Micros fadeTime) : fadeTime_(fadeTime) {}

    /// The next frame shows the prediction as it is, with no blend from what was shown before.
    void cut();

    /// The prediction has moved from `before` to `after`; what is shown follows within the fade.
    void fade(Time now, const RowType& type, ConstRow before, ConstRow after);

    struct Shown {
        ConstRow values;
        bool smoothed = false;
        bool cut = false;
    };

    /// `state` is the prediction at `tick`, and `target` that for the tick after.
    Shown show(Time now, double clock, const RowType& type, Tick tick, ConstRow state,
               ConstRow target);

private:
    [[nodiscard]] double fadeLeft(Time now) const;
    void chooseAnchor(const RowType& type, Tick tick, ConstRow state, ConstRow target);

    Micros fadeTime_;
    bool cut_ = true;

    std::vector<Value> anchor_; ///< Where the straight way to the target starts,
    double anchorClock_ = 0;    ///< and when.
    std::vector<Value> target_;
    Tick targetTick_;
    std::vector<Value> path_; ///< The last frame, before its offsets.
    double pathClock_ = 0;

    std::vector<double> offsets_; ///< By slot, as they were at `fadeStart_`; empty if none.
    Time fadeStart_;
    std::vector<Value> shown_;
};

} // namespace syncscope::netcore
