#pragma once

// A *chunk* is one side's records of one kind in one pack of slices, as sections in one zstd frame:
//
//     the slices: for each, how far its id lies before the pack's, and its number of records
//     a section for each column of the records (member_columns.hpp), and two for packets' costs
//         (costs.hpp); each has a section for every slice
//     for batches, their rows and values through all the slices (columns.hpp)
//
// A slice's records are sorted by client and direction, so readers sort them by `order`.

#include "store/columns.hpp"
#include "store/record_check.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// A slice ends once its records take this much memory.
inline constexpr std::size_t kFullSliceBytes = 8'000'000;
/// The most that a slice's records take, and also all of one side's in a pack.
inline constexpr std::size_t kMaxSliceBytes = kFullSliceBytes + kMaxRecordBytes;
/// Of a chunk's content, which for small structs can be twice their size in memory.
inline constexpr std::size_t kMaxChunkBytes = 2 * kMaxSliceBytes;
/// No writer has counted a record as less than 128 bytes towards a full slice.
inline constexpr std::size_t kMaxSliceRecords = kFullSliceBytes / 128 + 2;
static_assert(sizeof(Record) >= 128);
/// Of one side in a pack.
inline constexpr std::size_t kMaxChunkSlices = 30;

/// The chunk of a slice that is a pack by itself. Takes one or more sound records of one kind, in
/// order. Batches have given their rows and values to `columns`.
Bytes encodeChunk(std::span<const Record* const> records, const ColumnWriter& columns,
                  const RecordCheck& check, Effort effort);

/// A chunk that has been decompressed, for one thread at a time. Every function throws an Error if
/// the chunk is damaged.
class ChunkReader {
public:
    struct Slice {
        std::int64_t beforePack = 0; ///< The pack's id less the slice's.
        std::size_t records = 0;
    };

    /// It borrows `check`.
    ChunkReader(std::span<const std::byte> chunk, RecordKind kind, const RecordCheck& check,
                int format = kFormatVersion);
    ChunkReader(ChunkReader&&) = default;
    ChunkReader& operator=(ChunkReader&&) = default;

    [[nodiscard]] const std::vector<Slice>& slices() const { return slices_; }
    [[nodiscard]] bool has(std::int64_t beforePack) const;

    /// A slice's records in order; they borrow from `arena`. With `only`, batches have just that
    /// entity's rows. With kNoEntity, packets may lack their costs too.
    std::vector<Record> read(std::int64_t beforePack, Arena& arena,
                             std::optional<EntityId> only = {});

    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const;

    /// One chunk from those that encodeChunk() made of some slices, with the slices' places.
    static Bytes join(std::span<ChunkReader> parts, std::span<const std::int64_t> beforePack);

private:
    template <class R>
    std::vector<Record> readAs(std::size_t slice, Arena& arena, std::optional<EntityId> only);

    Bytes content_;
    RecordKind kind_;
    const RecordCheck* check_;
    int format_;
    std::vector<Slice> slices_;
    VarintReader members_; ///< From the first column on, or in format 1 from the message.
    std::optional<ColumnReader> batches_;
};

} // namespace syncscope::recorder
