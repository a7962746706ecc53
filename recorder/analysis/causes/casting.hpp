#pragma once

#include "analysis/causes/inquiry.hpp"

namespace syncscope::recorder::causes {

/// What the caster's own side shows of the moment in which they acted.
struct Casting {
    Held<Intent> intent;
    Held<Frame> seen; ///< The last frame up to the input.
    /// The render times that the intent can have been made at, from a frame before the input to a
    /// frame after the intent. Absent for a game with no render time.
    std::optional<Range<double>> renderTicks;
};

/// Nothing if the client's side lacks the intent or its frames.
std::optional<Casting> castingOf(const Inquiry& inquiry, const Rewind& rewind);

/// Where the verdict took the target to be.
std::optional<Position> rewoundPosition(const Match& match, const Rewind& rewind);

} // namespace syncscope::recorder::causes
