#pragma once

// Head-of-line blocking: a stream delivers nothing until a lost segment has been sent again.

#include "analysis/client_records.hpp"

#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder {

/// A shorter wait is not told from jitter, or from a receiver that reads once in a tick.
inline constexpr Micros kShortestStall = std::chrono::milliseconds(100);

struct StreamStall {
    Passage head; ///< The message that the others waited behind.
    /// From when that was due, or the one before it came, to its arrival. No two stalls overlap.
    TimeRange held;

    [[nodiscard]] Micros length() const { return held.last - held.first; }
};

/// The stalls behind messages that were sent in a range, in order. It takes both sides' records.
std::vector<StreamStall> stallsOf(ClientRecords& records, ClientId client, Direction direction,
                                  TimeRange range);

/// Sums up the stalls of some clients in a range, all of which it reads. A direction in which no
/// message was seen at both ends has nothing.
std::map<ClientId, EachWay<std::optional<Stalls>>> sumUpStalls(const Match& match,
                                                               const std::set<ClientId>& clients,
                                                               TimeRange range,
                                                               const Progress& progress);

} // namespace syncscope::recorder
