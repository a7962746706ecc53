#pragma once

// Reads the records that the timeline's lanes show, on any thread.

#include "state/session.hpp"

namespace syncscope::inspector {

/// A point's y is a Delivery, a depth in ms, a distance, or 1 for a late event or a notice of
/// trouble.
enum LaneChannel : std::uint8_t {
    kDownChannel,
    kUpChannel,
    kBufferChannel,
    kCorrectionChannel,
    kReplicationChannel,
    kPredictionChannel,
    kEventChannel,
    kNoticeChannel,
    kLaneChannels
};

/// What is read from records. Each level includes those before it.
enum class LaneDetail : std::uint8_t { Notices, LateAndLostPackets, All };

/// What the lane of errors shows: where the client's state is not the server's.
inline constexpr std::array kLaneErrors{recorder::ErrorType::Replication,
                                        recorder::ErrorType::Prediction};

/// The events that a client presented, and where its file has none of them, those that the server
/// emitted.
void forEachEvent(const Match& match, ClientId client, TimeRange range,
                  const std::function<void(const Event&, MatchTime)>& visit);

LaneChannel channelOfErrors(recorder::ErrorType type);

/// Whether the client's own file tells of the packets down throughout the view.
bool ownSideSpans(const Match& match, ClientId client, TimeRange view);

Channels readLaneRecords(const Match& match, const recorder::ErrorReader& errors, ClientId client,
                         TimeRange range, LaneDetail level, bool withReplication);

} // namespace syncscope::inspector
