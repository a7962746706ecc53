#pragma once

// A client that records neither reconciles nor replays is taken to correct unseen once some of its
// errors have gone away. But walls and respawns end errors too.

#include "diagnosis/facts/prediction_log.hpp"

namespace syncscope::recorder::diagnosis {

/// Whether such a client has lately kept an error that it knew of: one too large to have arisen
/// since the newest snapshot that it had when it predicted.
class KeptErrors {
public:
    explicit KeptErrors(const Facts& facts);

    /// Whether the correction that was inferred at a snapshot is therefore not to be trusted.
    [[nodiscard]] bool doubts(const Comparison& comparison) const {
        return !comparison.recorded && lastKept_ &&
               facts_.spanOf({*lastKept_, comparison.tick}) < kHorizon;
    }

private:
    const Facts& facts_;
    std::optional<Tick> lastKept_;
};

} // namespace syncscope::recorder::diagnosis
