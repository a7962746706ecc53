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
    const ReceivedState* view = nullptr; ///< Null for a prediction.
};

/// An entity on the screen, with the samples that the client had of it by then, oldest first.
struct Showing {
    const Frame* frame = nullptr;
    MatchTime time;
    EntityView shown;
    std::span<const Sample> samples;
    bool predicted = false; ///< The samples are the client's predictions.
    EntityId parent = kNoEntity;
};

/// Whether the entity jumped within these samples, or has another kind or parent than is shown.
inline bool jumpsIn(std::span<const Sample> samples, const Showing& showing) {
    return std::ranges::any_of(samples, [&](const Sample& each) {
        return each.row.row->flags != 0 || each.row.row->kind != showing.shown.row->kind ||
               each.parent != showing.parent;
    });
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

class PresentationErrors {
public:
    explicit PresentationErrors(const Facts& facts);

    /// From some twenty frames a second that did not run dry. Empty in a window that is passed
    /// over.
    std::vector<Showing> showings;

private:
    /// One entity's samples, oldest first.
    struct Track {
        std::vector<Sample> samples;
        std::size_t known = 0; ///< How many the client had at the frame last looked at.
        bool predicted = false;
    };

    void addSamples(const Facts& facts);

    Selection<Frame> frames_;
    Selection<ReceivedState> views_;
    Selection<PredictedState> predictions_;
    std::unordered_map<EntityId, Track> tracks_;
};

} // namespace syncscope::recorder::diagnosis
