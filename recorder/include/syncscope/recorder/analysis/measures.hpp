#pragma once

// How a client's link and screen fared over time.

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

enum class Measure : std::uint8_t {
    /// Per packet up: its transit and that of the latest packet down, so that the offset between
    /// the clocks cancels. From one side alone: from a packet to its first ack.
    RoundTrip,
    JitterDown, ///< Per packet: how far its transit differs from that of the one before.
    JitterUp,
    LossDown, ///< Per whole second of match time: the lost among packets whose fate is known.
    LossUp,
    BufferDepth,         ///< Per frame; negative when it is starved.
    ViewDelay,           ///< Per frame: how far its render time lies behind the server's clock.
    InterpolationError,  ///< Per frame: the worst among the entities that are not predicted.
    CorrectionMagnitude, ///< Per correction.
    /// Per whole second with a message on a stream: for how long it stalled behind those messages.
    StallDown,
    StallUp,
    CorrectionSize, ///< Per correction: see correctionSize().
};

/// Of a Reconcile or a Correction: its error, or how far its replay moved the entity if that is
/// more. A knock-back changes only a speed at first, so its error in position is next to nothing.
double correctionSize(const auto& correction) {
    return std::max(correction.magnitude, correction.visibleJump);
}

struct TimedValue {
    MatchTime time;
    double value = 0;
    double weight = 1; ///< Its part in a mean: for loss, the packets that it is a share of.
};

/// Such as "round trip".
std::string_view measureName(Measure measure);
/// "ms", "%" or the unit of positions.
std::string measureUnit(const Match& match, Measure measure);

/// Whether a match holds what a measure needs.
struct MeasureBasis {
    bool recorded = false;
    std::string note; ///< What is missing, or what limits the values; empty if nothing is.
};

MeasureBasis basisOf(const Match& match, ClientId client, Measure measure);

/// The values whose time is in a range, by time. Adjoining ranges give the same values as one, so
/// for several clients or measures go through a match in spans of some 30 s: each is read once.
std::vector<TimedValue> measured(const Match& match, ClientId client, Measure measure,
                                 TimeRange range);

/// Percentiles are by nearest rank.
struct ValueStats {
    std::size_t count = 0;
    double least = 0;
    double mean = 0;
    double p50 = 0;
    double p95 = 0;
    double p99 = 0;
    double greatest = 0;
};

/// Values that are not finite are left out.
ValueStats statsOf(std::vector<double> values);

} // namespace syncscope::recorder
