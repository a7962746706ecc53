#pragma once

#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder {

struct QualityOptions {
    TimeRange range = kAllTime;
    std::vector<ClientId> clients; ///< Empty means all.
    /// Also round trip, jitter, loss and view delay, which need both sides' records joined.
    bool measureLinks = true;
};

struct Qualities {
    std::map<ClientId, Quality> byClient;
    std::vector<std::string> notes; ///< What is missing or sampled, a sentence each.
};

Qualities measureQualities(const Match& match, const ConnectedTimes& connected,
                           const QualityOptions& options, const Progress& progress);

/// Fills in the corrections and starved frames of the time in which a client was connected.
void measurePlay(const Match& match, const ConnectedTimes& connected, ClientId client,
                 TimeRange range, Quality& quality);

inline Micros overlapOfSpans(TimeRange a, TimeRange b) {
    return std::max(std::min(a.last, b.last) - std::max(a.first, b.first), Micros(0));
}

/// Each figure's mean over the clients that have it.
Quality meanQuality(const std::vector<Quality>& clients);

} // namespace syncscope::recorder
