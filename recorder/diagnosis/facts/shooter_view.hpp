#pragma once

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

/// What the shooter's own side shows of the moment in which they acted.
struct ShooterView {
    Held<Intent> intent;
    Held<Frame> seen; ///< The last frame up to the input. It may lack its rows.
    /// The render times that the input can have been made at, from a frame before the player acted
    /// to a frame after the input. Absent for a game with no render time.
    std::optional<Range<double>> renderTicks;
};

/// Nothing if the client's side lacks the input or its frames.
std::optional<ShooterView> shooterViewOf(const AnalysisWindow& window, const Rewind& rewind);

/// The frame that the shooter saw, with its rows. Null if they cannot be read.
Held<Frame> screenOf(const AnalysisWindow& window, const ShooterView& shooter);

/// Where the verdict took the target to be.
std::optional<Position> rewoundPosition(const Match& match, const Rewind& rewind);

} // namespace syncscope::recorder::diagnosis
