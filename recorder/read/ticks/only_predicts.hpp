#pragma once

#include <syncscope/recorder/match.hpp>

#include <algorithm>

namespace syncscope::recorder {

/// Whether predictions are all that a client has to hold against the server's ticks.
inline bool onlyPredicts(const Side& client) {
    using enum RecordKind;
    const auto has = [&](RecordKind kind) {
        return std::ranges::any_of(client.slices,
                                   [&](const SliceSummary& each) { return each.count(kind) > 0; });
    };
    return has(PredictedState) &&
           std::ranges::none_of(std::array{Intent, Influence, Snapshot, Ack, ReceivedState,
                                           Reconcile, Frame, Action, Event},
                                has);
}

} // namespace syncscope::recorder
