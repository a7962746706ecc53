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
};

/// An entity on the screen, with the samples that the client had of it by then, oldest first.
struct Showing {
    const Frame* frame = nullptr;
    MatchTime time;
    EntityView shown;
    std::span<const Sample> samples;
    bool predicted = false; ///< The samples are the client's predictions.
};

class PresentationErrors {
public:
    explicit PresentationErrors(const Facts& facts);

    /// From some twenty frames a second that did not run dry. Empty in a window that is passed
    /// over.
    std::vector<Showing> showings;

private:
    Selection<Frame> frames_;
    Selection<ReceivedState> views_;
    Selection<PredictedState> predictions_;
    std::unordered_map<EntityId, std::vector<Sample>> samples_;
};

} // namespace syncscope::recorder::diagnosis
