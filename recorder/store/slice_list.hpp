#pragma once

// The table `slices` has a row for each *pack*: consecutive slices of a file, whatever their sides,
// under the id of the last. The row's blob lists them: their number, and then their ids, pieces and
// summaries by column (member_columns.hpp), sorted by piece.

#include "store/compress.hpp"
#include "store/database.hpp"

#include <syncscope/recorder/recording_file.hpp>

namespace syncscope::recorder {

inline constexpr std::size_t kMaxPackSlices = 2 * kMaxPieces;
/// A list in memory is at most this many times its stored size, so a small file cannot fill the
/// reader's memory. The writer pads a list that would be smaller.
inline constexpr std::size_t kMostListGrowth = 200;

/// The memory that a listed slice takes.
std::size_t listedBytes(const SliceSummary& summary);

Bytes encodeSliceList(std::span<const StoredSlice> slices, Effort effort);

struct PackRow {
    std::int64_t id = 0;
    Bytes list;
    int format = kFormatVersion;
    std::size_t piece = 0; ///< In format 1.

    /// By ascending id, borrowing from `arena`. Throws an Error if the list is malformed.
    [[nodiscard]] std::vector<StoredSlice> slices(Arena& arena) const;
};

/// The rows of the packs that have slices after an id.
class PackRows {
public:
    PackRows(Database& database, int format, std::int64_t after);
    std::optional<PackRow> next();

private:
    Statement rows_;
    int format_;
};

/// One slice of a recording. Throws an Error if it is missing.
StoredSlice readListedSlice(Database& database, int format, std::int64_t id, Arena& arena);

/// The summary of a slice that is in no file yet.
Bytes encodeSummary(const SliceSummary& summary);
SliceSummary decodeSummary(std::span<const std::byte> bytes, Arena& arena);

} // namespace syncscope::recorder
