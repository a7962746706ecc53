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

Qualities measureQualities(const Match& match, const QualityOptions& options,
                           const Progress& progress);

/// Nothing if the whole is not positive.
std::optional<double> percentOf(double part, double whole);

} // namespace syncscope::recorder
