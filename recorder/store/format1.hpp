#pragma once

// What only format 1 has. There, each slice is a pack by itself, and its summary is a packed
// SliceSummary message (recording.capnp). A chunk's first section is a packed Records message
// (records.capnp), in which each word of an element's data section holds the zigzagged difference
// from the same word of the element before. The sections of costs, or of rows and values, follow.

#include "store/record_check.hpp"
#include "store/varint.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// The records as they are stored, unchecked. Both throw an Error if the message is malformed.
std::vector<Record> readFormat1Chunk(VarintReader sections, RecordKind kind,
                                     const RecordCheck& check, Arena& arena,
                                     std::optional<EntityId> only);
SliceSummary readFormat1Summary(std::span<const std::byte> message, Arena& arena);

} // namespace syncscope::recorder
