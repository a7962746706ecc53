#include <syncscope/recorder/analysis/bandwidth.hpp>

#include <syncscope/recorder/analysis/measures.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// How many of the smallest samples it takes to reach a percentile.
std::uint64_t rankOfPercentile(std::uint64_t samples, std::uint64_t percent) {
    return (samples * percent + 99) / 100;
}

} // namespace

std::optional<Spread> spreadOf(const std::map<std::uint32_t, std::uint64_t>& histogram) {
    std::uint64_t samples = 0;
    double sum = 0;
    for (const auto& [value, count] : histogram) {
        samples += count;
        sum += static_cast<double>(value) * static_cast<double>(count);
    }
    if (samples == 0) {
        return std::nullopt;
    }
    const auto at = [&](std::uint64_t percent) {
        auto each = histogram.begin();
        for (std::uint64_t seen = each->second; seen < rankOfPercentile(samples, percent);) {
            seen += (++each)->second;
        }
        return static_cast<double>(each->first);
    };
    return Spread{sum / static_cast<double>(samples), at(50), at(95), at(99), at(100)};
}

std::optional<Spread> spreadOf(std::vector<double> samples) {
    const ValueStats stats = statsOf(std::move(samples));
    if (stats.count == 0) {
        return std::nullopt;
    }
    return Spread{stats.mean, stats.p50, stats.p95, stats.p99, stats.greatest};
}

FlowStatistics statisticsOf(const Flow& flow, TimeRange range) {
    FlowStatistics statistics;
    std::vector<double> rates;
    std::uint64_t peak = 0;
    std::uint64_t wholePackets = 0;
    for (const Window& window : flow.windows) {
        if (!range.contains(window.range().first)) {
            continue;
        }
        statistics.packets += window.packets;
        statistics.bytes += window.bytes;
        statistics.brokenSeconds += window.state == WindowState::Broken ? 1 : 0;
        statistics.uploadBytes += window.uploadBytes;
        statistics.uploadPackets += window.uploadPackets;
        peak = std::max(peak, window.playBytes());
        if (window.state == WindowState::Whole) {
            rates.push_back(static_cast<double>(window.playBytes()));
            statistics.wholeBytes += window.playBytes();
            wholePackets += window.ratePackets();
        }
    }
    statistics.wholeSeconds = rates.size();
    statistics.rate = spreadOf(std::move(rates));
    if (statistics.rate) {
        statistics.rate->peak = static_cast<double>(peak);
        statistics.packetsPerSecond =
            static_cast<double>(wholePackets) / static_cast<double>(statistics.wholeSeconds);
    }
    return statistics;
}

bool showsRate(const Flow& flow, std::size_t window) {
    const Window& own = flow.windows[window];
    const auto isAbove = [&](std::size_t beside) {
        return beside < flow.windows.size() && flow.windows[beside].state == WindowState::Whole &&
               std::abs(flow.windows[beside].second - own.second) == 1 &&
               flow.windows[beside].bytes > own.bytes;
    };
    return own.state == WindowState::Whole || (own.state == WindowState::Edge && own.bytes > 0 &&
                                               !isAbove(window - 1) && !isAbove(window + 1));
}

const Flow* Bandwidth::find(ClientId client, Direction direction) const {
    const auto keyOf = [](const Flow& flow) { return std::pair(flow.client, flow.direction); };
    const auto found = std::ranges::lower_bound(flows, std::pair(client, direction), {}, keyOf);
    return found != flows.end() && keyOf(*found) == std::pair(client, direction) ? &*found
                                                                                 : nullptr;
}

} // namespace syncscope::recorder
