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

/// What a match's Packet records stand for.
enum class Carrier : std::uint8_t {
    Datagrams, ///< Or the packets of a capture that has both UDP and TCP.
    TcpMessages,
    WebSocketMessages,
    TcpSegments, ///< From a capture.
};

inline constexpr std::size_t kCarriers = static_cast<std::size_t>(Carrier::TcpSegments) + 1;

/// How often one direction of a stream stood still, as behind a lost segment.
struct Stalls {
    double count = 0; ///< Fractional only in a mean of clients.
    double longestMs = 0;
    double heldSeconds = 0;
    double heldPercent = 0; ///< Of the time for which both sides recorded the messages.
};

/// Connection quality. Each figure is absent where the recording cannot tell.
struct Quality {
    std::optional<Spread> roundTripMs;
    std::optional<Spread> jitterMs; ///< Down.
    EachWay<std::optional<double>> lossPercent;
    std::optional<double> correctionsPerMinute;
    std::optional<Spread> correctionMagnitude;
    std::optional<double> starvedPercent;
    std::optional<Spread> viewDelayMs;
    EachWay<std::optional<Stalls>> stalls{}; ///< A stream has these in place of loss.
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
