#pragma once

#include "diagnosis/reading/analysis_window.hpp"

namespace syncscope::recorder::diagnosis {

struct PacketCount {
    double packets = 0;
    double bytes = 0;
    Micros span{}; ///< Of the whole slices that were counted.

    [[nodiscard]] double bytesPerSecond() const { return bytes / std::max(toSeconds(span), 1.0); }
};

/// A side's packets of the window's client, from the summaries alone.
inline PacketCount countPackets(const AnalysisWindow& window, std::optional<SideId> side,
                                Direction direction, TimeRange range) {
    PacketCount count;
    const std::span slices = window.summaries(side, range);
    for (const SliceSummary& slice : slices) {
        for (const FlowSummary& flow : flowsOf(slice, window.client)) {
            count.packets += flow.direction == direction ? flow.packets : 0;
            count.bytes += flow.direction == direction ? static_cast<double>(flow.bytes) : 0;
        }
    }
    count.span = slices.empty() ? Micros() : slices.back().end - slices.front().start;
    return count;
}

/// The notice of the limit under which the server was sending to the client, if it says that it
/// was.
inline Held<Notice> rateLimitAt(const AnalysisWindow& window, MatchTime time) {
    const auto notice =
        window.last<Notice>(window.server, TimeRange{time - kHorizon, time},
                            [](const Notice& each) { return each.topic.starts_with("rate-"); });
    return notice && notice->topic != "rate-unlimited" ? notice : nullptr;
}

} // namespace syncscope::recorder::diagnosis
