#pragma once

#include <syncscope/schema/records.hpp>

namespace syncscope::recorder {

/// A state record or a frame: one that has a row for each entity.
template <class R>
concept IsBatch = requires(R record) { record.rows; };

/// The kinds of those.
inline constexpr RecordSet kStateKinds =
    RecordSet::of({RecordKind::ServerState, RecordKind::ReceivedState, RecordKind::PredictedState,
                   RecordKind::Frame});

} // namespace syncscope::recorder
