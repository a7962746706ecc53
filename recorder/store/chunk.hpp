#pragma once

// A *chunk* is one slice's records of one kind: a Records message (records.capnp), packed and
// compressed. Two things make it small. Its list is sorted by client and direction, so readers
// sort it by `order`; and each word of an element's data section holds the zigzagged difference
// from the same word of the element before.

#include "store/compress.hpp"
#include "store/record_check.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// A slice ends once its records take this much memory.
inline constexpr std::size_t kFullSliceBytes = 8'000'000;
inline constexpr std::size_t kMaxSliceBytes = kFullSliceBytes + kMaxRecordBytes;

/// Takes one or more sound records of one kind, in order.
Bytes encodeChunk(std::vector<const Record*> records, const RecordCheck& check);

/// The records in order; they borrow from `arena`. Throws an Error if the chunk is damaged or of
/// another kind.
std::vector<Record> decodeChunk(std::span<const std::byte> chunk, RecordKind kind,
                                const RecordCheck& check, Arena& arena);

} // namespace syncscope::recorder
