#pragma once

// A client's side may begin without its client id. The first of its records that has an id gives
// it, and its records that have none then belong to that client.

#include <syncscope/recorder/recording_file.hpp>

#include <map>

namespace syncscope::recorder {

inline bool lacksClientId(const SideInfo& side) {
    return side.role == SideRole::Client && side.client == kNoClient;
}

/// The id that such a side's records give it, or kNoClient. Log lines and counters give none, as
/// they may be about another player.
ClientId firstClientIn(std::span<const Record> records);

/// Gives a record the client, if it can have one and has none.
void adoptClient(Record& record, ClientId client);

/// The ids of the files' sides that began without one, by their uid; kNoClient if never learnt.
std::map<std::uint64_t, ClientId> lateClientsOf(std::span<const RecordingFile> files);

} // namespace syncscope::recorder
