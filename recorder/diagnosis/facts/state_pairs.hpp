#pragma once

// The prediction error of a client that records nothing but its predictions. No record tells when
// a snapshot came or what was corrected, so each prediction is held, as it was first made, against
// the server's state of the same moment.

#include "diagnosis/facts/facts.hpp"

namespace syncscope::recorder::diagnosis {

/// One slot of a position, on both sides.
struct PairedValue {
    double predicted = 0;
    double server = 0;
    /// The server's change in the ticks around it.
    double perTick = 0;
    /// What printing, and drawing a straight line between two ticks, can put between the two.
    double slack = 0;
    double bend = 0; ///< The size of the server's acceleration, in a tick.

    [[nodiscard]] double error() const { return predicted - server; }
};

struct StatePair {
    const PredictedState* prediction = nullptr;
    Tick tick;
    std::vector<PairedValue> axes;
    /// The server had this very position, if perhaps a few ticks away.
    bool isExact = false;
};

/// The pairs of one window for one entity. There are none unless the two sides can be lined up.
class StatePairs {
public:
    StatePairs(const Facts& facts, EntityId entity);

    /// Whether the client records nothing that a PredictionLog could compare at.
    static bool areAllThereIs(const Facts& facts);

    std::uint16_t kind = 0;
    std::vector<std::size_t> slots; ///< Of the position, as StatePair::axes has them.
    std::vector<StatePair> pairs;
    /// By how many ticks a pair's two sides may be out of step: 0 unless they are paired by time.
    double doubtTicks = 0;
    /// Moving predictions are often exact, so the two sides take steps of the same length.
    bool canBeExact = false;

private:
    using Point = std::array<double, 3>;

    struct Sample {
        const PredictedState* prediction = nullptr;
        Point place{};
        double tick = 0; ///< Where among the server's ticks it is thought to be.
    };

    void readSamples();
    bool placeByInputs();
    /// Moves the samples to where their changes of course are the server's. False if nowhere.
    bool lineUp(bool byWholeTicks);
    [[nodiscard]] double misfitAt(double shift) const;
    void readServer(double reachTicks);
    [[nodiscard]] std::optional<Point> serverAt(double tick) const;
    void addPair(const Sample& sample);

    const Facts& facts_;
    EntityId entity_;
    Selection<PredictedState> held_;
    std::vector<Sample> samples_;
    Tick firstTick_;
    std::vector<std::optional<Point>> server_; ///< By tick; nothing where it is absent or jumps.
};

/// The pairs of each entity that the client drives, if they are all there is.
struct DrivenPairs {
    explicit DrivenPairs(const Facts& facts);

    std::map<EntityId, StatePairs> byEntity;
};

/// How many of a client's pairs differ by more than rounding and their line-up can explain.
struct PairTally {
    std::size_t compared = 0;
    std::size_t differing = 0;
    double largest = 0; ///< A distance.
    Tick largestAt;

    void add(const DrivenPairs& driven, std::optional<TickRange> within);
};

} // namespace syncscope::recorder::diagnosis
