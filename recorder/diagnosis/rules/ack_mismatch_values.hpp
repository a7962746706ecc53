#pragma once

// ack-mismatch, where no record admits it: the values show an error of whole steps of motion.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// The client held the snapshot against another input's prediction, or got another tick's state.
std::optional<Occurrence> asWrongComparison(const ErrorTrace& trace);
/// The client went back to the server's state, and made its next input from there.
std::optional<Occurrence> asMissingReplay(const ErrorTrace& trace);
/// The replay stopped one input short of the present.
std::optional<Occurrence> asShortReplay(const ErrorTrace& trace);
/// The replay left out an input or ran one twice.
std::optional<Occurrence> asReplaySlip(const ErrorTrace& trace);

} // namespace syncscope::recorder::diagnosis
