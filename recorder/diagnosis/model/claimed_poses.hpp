#pragma once

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

/// Tells whether the server takes the poses that inputs claim, or moves the player itself and only
/// checks them. While all goes well the two look the same. But a server that moves the player
/// falls behind the claims when an input is lost, and one that takes them does not.
class ClaimedPoses {
public:
    void learn(const AnalysisWindow& window, EntityId driven, bool consecutiveNumbers);

    [[nodiscard]] bool areTaken() const { return !refuted_ && madeUpLosses_ >= kLikelySightings; }

private:
    std::size_t madeUpLosses_ = 0;
    bool refuted_ = false;
};

} // namespace syncscope::recorder::diagnosis
