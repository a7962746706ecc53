#pragma once

#include "store/slicer.hpp"
#include "store/view_rows.hpp"

#include <set>

namespace syncscope::recorder {

/// The id in `chunks` of a slice's records of one kind.
constexpr std::int64_t chunkId(std::int64_t slice, RecordKind kind) {
    static_assert(kRecordKinds <= 32);
    return slice * 32 + static_cast<int>(kind);
}

/// Throws an Error unless two sides name the same match.
void checkSameMatch(const SideInfo& known, const SideInfo& added);

/// Writes the tables of a recording (tables.sql). Transactions are the caller's.
class Tables {
public:
    enum class Growth : bool { MaybeSmall, WholeMatch };

    /// Makes an empty database a recording.
    static void create(Database& database, Growth growth = Growth::MaybeSmall);

    explicit Tables(Database& database);

    /// Pieces are numbered from 0. Writing one again replaces it.
    void putPiece(std::size_t number, Piece piece);

    /// Slices are numbered from 1. Of `records`, only ViewRows::kKinds need be there.
    void putSlice(std::int64_t number, std::size_t piece, const EncodedSlice& slice,
                  std::span<const Record> records);

    /// Tells the views whose the records are of a piece that began without a client id. The first
    /// id stays. putSlice() does this for the records that it is given.
    void putLateClient(std::size_t piece, ClientId client);

    void afterRollback() { viewRows_.forgetSharedValues(); }

    void endPiece(std::size_t piece);
    void endFile(std::int64_t slices);

private:
    ViewRows viewRows_;
    Statement insertPiece_;
    Statement insertSlice_;
    Statement insertChunk_;
    Statement insertLateClient_;
    Statement endPiece_;
    Statement endFile_;
    std::set<std::size_t> piecesWithoutClient_;
};

} // namespace syncscope::recorder
