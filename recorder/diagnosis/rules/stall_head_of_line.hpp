#pragma once

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

inline constexpr std::string_view kHeadOfLineAdvice =
    "A stream waits for each lost segment, and repeating inputs does not help. Set TCP_NODELAY, "
    "let buffers cover a resend and skip stale states after one, or move state and inputs to "
    "datagrams (UDP, WebTransport or an unreliable WebRTC channel).";

/// The stalls of a connection over TCP or WebSocket.
void findHeadOfLineStalls(const Facts& facts, Occurrences& found);

} // namespace syncscope::recorder::diagnosis
