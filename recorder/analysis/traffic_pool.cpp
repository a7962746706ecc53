#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder {
namespace {

void addCounts(Histogram& sum, const Histogram& more) {
    for (const auto& [value, count] : more) {
        sum[value] += count;
    }
}

} // namespace

void Pool::add(const Flow& flow) {
    Pool one{.sums = statisticsOf(flow),
             .packetSizes = flow.packetSizes,
             .lowerBound = flow.lowerBound,
             .payloadOnly = flow.payloadOnly};
    for (const Window& window : flow.windows) {
        one.peak = std::max(one.peak, static_cast<double>(window.playBytes()));
        if (window.state == WindowState::Whole) {
            ++one.rates[static_cast<std::uint32_t>(
                std::min<std::uint64_t>(window.playBytes(), UINT32_MAX))];
            one.wholePackets += window.ratePackets();
        }
    }
    add(one);
}

void Pool::add(const Pool& other) {
    sums.packets += other.sums.packets;
    sums.bytes += other.sums.bytes;
    sums.wholeSeconds += other.sums.wholeSeconds;
    sums.brokenSeconds += other.sums.brokenSeconds;
    sums.wholeBytes += other.sums.wholeBytes;
    sums.uploadBytes += other.sums.uploadBytes;
    sums.uploadPackets += other.sums.uploadPackets;
    wholePackets += other.wholePackets;
    peak = std::max(peak, other.peak);
    addCounts(rates, other.rates);
    addCounts(packetSizes, other.packetSizes);
    lowerBound |= other.lowerBound;
    payloadOnly |= other.payloadOnly;
}

Traffic Pool::traffic() const {
    Traffic traffic{sums, spreadOf(packetSizes), lowerBound, payloadOnly};
    traffic.rate = spreadOf(rates);
    if (traffic.rate) {
        traffic.rate->peak = peak;
        traffic.packetsPerSecond =
            static_cast<double>(wholePackets) / static_cast<double>(sums.wholeSeconds);
    }
    return traffic;
}

} // namespace syncscope::recorder
