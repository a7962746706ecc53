#pragma once

// The presentation error: what a frame showed, held against the client's own data. Whatever loss or
// a wrong prediction did to that data drops out.

#include "diagnosis/facts/facts.hpp"

namespace syncscope::recorder::diagnosis {

/// One entity as the client received or predicted it at some time.
struct Sample {
    double tick = 0;
    std::uint64_t order = 0;
    MatchTime time; ///< Since which the client has had it.
    EntityView row;
    EntityId parent = kNoEntity;
    const ReceivedState* view = nullptr; ///< One of these two is null.
    const PredictedState* prediction = nullptr;
    /// How many samples in a row, up to this one, have no flags and its kind and parent.
    std::uint32_t steady = 0;
    std::uint16_t kind = 0;
};

/// An entity on the screen, with the samples that the client had of it by then, oldest first.
struct Showing {
    const Frame* frame = nullptr;
    MatchTime time;
    EntityView shown;
    std::span<const Sample> samples;
    bool predicted = false; ///< The samples are the client's predictions.
    EntityId parent = kNoEntity;
    /// The index of the first sample after the render time; 0 if that lies outside the samples.
    std::size_t after = 0;
};

/// Whether the entity jumped within some of its samples, or has another kind or parent than is
/// shown.
inline bool jumpsIn(std::span<const Sample> samples, const Showing& showing) {
    return !samples.empty() && (samples.back().steady < samples.size() ||
                                samples.back().kind != showing.shown.row->kind ||
                                samples.back().parent != showing.parent);
}

inline bool havePositions(const RowReader& rows, std::span<const Sample> samples) {
    return std::ranges::all_of(
        samples, [&](const Sample& each) { return rows.position(each.row).has_value(); });
}

/// The samples that arrived in the last while before the frame, and the one before those.
inline std::span<const Sample> lately(const Showing& showing, Micros span) {
    const auto first =
        std::ranges::lower_bound(showing.samples, showing.time - span, {}, &Sample::time);
    return {first == showing.samples.begin() ? first : first - 1, showing.samples.end()};
}

/// How far a value lies outside the shorter way from one to another.
inline double outsideOf(const Field& field, Value from, Value to, Value value) {
    return isMissing(from) || isMissing(to) || isMissing(value)
               ? 0
               : (gapOf(field, from, value) + gapOf(field, value, to) - gapOf(field, from, to)) / 2;
}

/// Whether the samples are what the frame was drawn from. What the client moves by itself runs
/// ahead of its snapshots, whether or not its predictions are recorded.
inline bool drawnFromSamples(const Facts& facts, const Showing& showing) {
    const EntityRow& row = *showing.shown.row;
    return showing.predicted ||
           (row.mode != DisplayMode::Predicted &&
            (!facts.self.lists(row.id) ||
             (row.mode != DisplayMode::None && !facts.model.inputs.carryPosition())));
}

/// How far a screen may be from a field that is no position, as when it eases or rounds it.
inline double shownSlack(const Field& field, Value value) {
    return !field.isReal() ? 0
                           : 2 * field.step +
                                 0.05 * std::fmax(std::abs(value.asReal()), field.max - field.min) +
                                 kUnstatedTolerance;
}

class PresentationErrors {
public:
    struct Sampling {
        Micros back = kTimeToRest + 1s; ///< How far before the window the samples reach.
        Micros betweenFrames = kBetweenFrames;
        EntityId entity = kNoEntity; ///< Or all.
        std::size_t least = 2;       ///< The samples that a showing needs.
    };

    /// As the rules need it. It passes over most windows of a long match.
    explicit PresentationErrors(const Facts& facts);
    PresentationErrors(const Facts& facts, const Sampling& sampling) { collect(facts, sampling); }

    /// From the frames that did not run dry.
    std::vector<Showing> showings;

private:
    /// One entity's samples, oldest first.
    struct Track {
        std::vector<Sample> samples;
        std::size_t known = 0; ///< How many the client had at the frame last looked at.
        std::size_t after = 0; ///< The first of those after that frame's render time.
        bool predicted = false;

        void add(Sample sample);
        /// Moves on to a frame, which is no earlier than the last.
        void moveTo(const Frame& frame);
    };

    void collect(const Facts& facts, const Sampling& sampling);
    void addSamples(const Facts& facts, EntityId only);

    Selection<Frame> frames_;
    Selection<ReceivedState> views_;
    Selection<PredictedState> predictions_;
    std::unordered_map<EntityId, Track> tracks_;
};

} // namespace syncscope::recorder::diagnosis
