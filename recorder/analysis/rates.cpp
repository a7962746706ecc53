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
        peak = std::max(peak, window.bytes);
        if (window.state == WindowState::Whole) {
            rates.push_back(static_cast<double>(window.bytes));
            wholePackets += window.packets;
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

const Flow* Bandwidth::find(ClientId client, Direction direction) const {
    const auto found = std::ranges::find_if(flows, [&](const Flow& flow) {
        return flow.client == client && flow.direction == direction;
    });
    return found == flows.end() ? nullptr : &*found;
}

} // namespace syncscope::recorder
