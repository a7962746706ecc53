#pragma once

// A *chunk* is one slice's records of one kind, as sections in one zstd frame. The first is a
// packed Records message (records.capnp). Two things make it small: its list is sorted by client
// and direction, so readers sort it by `order`; and each word of an element's data section holds
// the zigzagged difference from the same word of the element before. Further sections hold what
// the list leaves out: a batch's rows and values (columns.hpp), and a packet's costs (costs.hpp).

#include "store/columns.hpp"
#include "store/record_check.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// A slice ends once its records take this much memory.
inline constexpr std::size_t kFullSliceBytes = 8'000'000;
inline constexpr std::size_t kMaxSliceBytes = kFullSliceBytes + kMaxRecordBytes;

/// Takes one or more sound records of one kind, in order. Batches have given their rows and values
/// to `columns`.
Bytes encodeChunk(std::vector<const Record*> records, const ColumnWriter& columns,
                  const RecordCheck& check);

/// The records in order; they borrow from `arena`. Throws an Error if the chunk is damaged or of
/// another kind.
std::vector<Record> decodeChunk(std::span<const std::byte> chunk, RecordKind kind,
                                const RecordCheck& check, Arena& arena);

} // namespace syncscope::recorder
