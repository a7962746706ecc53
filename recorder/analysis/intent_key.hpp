#pragma once

#include <syncscope/recorder/analysis/scene.hpp>

namespace syncscope::recorder {

/// What pairs a client's prediction with the server's state.
using IntentKey = std::pair<Epoch, IntentSeq>;

/// Whether the server's state includes this intent of the client from now on.
inline bool usesUpAnIntent(const IntentApplied& ran, ClientId client) {
    return ran.client == client && ran.sequence && ran.source != IntentSource::Late &&
           ran.source != IntentSource::None;
}

} // namespace syncscope::recorder
