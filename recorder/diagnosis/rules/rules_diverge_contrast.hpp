#pragma once

// What tells a wrong rule from a push, and from a start that was already off.

#include "diagnosis/facts/error_shape.hpp"

namespace syncscope::recorder::diagnosis {

/// Whether a field that the client does not predict changed lately: a step may have read it.
bool hiddenStateChanged(const ErrorTrace& trace, const Step& now);

/// Whether the server left its course in one tick of the onset's step by as much as the error, and
/// whether it was back on it in the next.
enum class Jolt : std::uint8_t { None, Single, Lasting };
Jolt joltOf(const ErrorTrace& trace);

/// Whether an error at the start of the onset's step can itself have grown in it.
bool startsAtOtherSpeed(const ErrorTrace& trace);

/// Both sides made the same sudden change of speed or the like, such as a jump, but not by as much.
/// A start that is a little off can shift the tick of such a change, and not its size.
bool differsInDegree(const ErrorTrace& trace);

/// What stands out about this error among the client's others; empty if nothing does.
Sentence contrastOf(const ErrorTrace& trace, std::size_t slot);

} // namespace syncscope::recorder::diagnosis
