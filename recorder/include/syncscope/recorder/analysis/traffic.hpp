#pragma once

// Traffic and connection quality, summed up over a range.

#include <syncscope/recorder/analysis/bandwidth.hpp>

namespace syncscope::recorder {

/// One direction of one client, or of several.
struct Traffic : FlowStatistics {
    std::optional<Spread> packetBytes;
    bool lowerBound = false;
    bool payloadOnly = false;
};

template <class T>
struct EachWay {
    T down;
    T up;

    T& operator[](Direction direction) { return direction == Direction::Down ? down : up; }
    const T& operator[](Direction direction) const {
        return direction == Direction::Down ? down : up;
    }
};

inline constexpr std::array kDirections{Direction::Down, Direction::Up};

/// Connection quality. Each figure is absent where the recording cannot tell.
struct Quality {
    std::optional<Spread> roundTripMs;
    std::optional<Spread> jitterMs; ///< Down.
    EachWay<std::optional<double>> lossPercent;
    std::optional<double> correctionsPerMinute;
    std::optional<Spread> correctionMagnitude;
    std::optional<double> starvedPercent;
    std::optional<Spread> viewDelayMs;
};

/// What went on around a heavy second.
struct Occasion {
    bool joining = false;
    std::optional<Micros> outage; ///< How long nothing was delivered, in or just before it.
};

/// How often each value occurred.
using Histogram = std::map<std::uint32_t, std::uint64_t>;

/// The seconds and packets of several flows taken together. Its size does not grow with them.
struct Pool {
    FlowStatistics sums;
    std::uint64_t wholePackets = 0;
    double peak = 0;
    Histogram rates;
    Histogram packetSizes;
    bool lowerBound = false;
    bool payloadOnly = false;

    void add(const Flow& flow);
    void add(const Pool& other);
    [[nodiscard]] Traffic traffic() const;
};

} // namespace syncscope::recorder
