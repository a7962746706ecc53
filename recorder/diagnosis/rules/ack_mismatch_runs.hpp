#pragma once

// An input that runs once too seldom in a replay, or once too often on the server.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// Replays that end one input before the present. A client that replays at every snapshot mends
/// that with the next replay, before any ack can show it, so only its own predictions tell.
void findShortReplays(const Facts& facts, Occurrences& found);

/// The server ran an input a second time, and is ahead of the prediction by that input's move.
std::optional<Occurrence> asInputRunTwice(const ErrorTrace& trace);

} // namespace syncscope::recorder::diagnosis
