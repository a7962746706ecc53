#pragma once

#include "store/open_pack.hpp"
#include "store/view_rows.hpp"

#include <set>

namespace syncscope::recorder {

/// Throws an Error unless two sides name the same match.
void checkSameMatch(const SideInfo& known, const SideInfo& added);

/// Writes the tables of a recording (tables.sql). Transactions are the caller's.
class Tables {
public:
    /// Makes an empty database a recording.
    static void create(Database& database);

    explicit Tables(Database& database);

    /// Pieces are numbered from 0. Writing one again replaces it.
    void putPiece(std::size_t number, Piece piece);

    /// Slices are numbered from 1. Of `records`, only ViewRows::kKinds need be there. The slice
    /// waits in memory for its pack to fill, or for one of the next two calls.
    void putSlice(std::int64_t number, std::size_t piece, const EncodedSlice& slice,
                  std::span<const Record> records);

    /// Writes the waiting slices so that they can be committed. Their pack replaces them later.
    void flush();
    /// Writes the pack, though it is not full.
    void closePack();
    /// Of the slices that wait. Their pack takes less than half of that.
    [[nodiscard]] std::size_t openPackBytes() const { return pack_.bytes(); }

    /// Tells the views whose the records are of a piece that began without a client id. The first
    /// id stays. putSlice() does this for the records that it is given.
    void putLateClient(std::size_t piece, ClientId client);

    /// The slices that were committed singly stay so.
    void afterRollback();

    void endPiece(std::size_t piece);
    /// Closes the pack too.
    void endFile(std::int64_t slices);

private:
    Database database_;
    OpenPack pack_;
    ViewRows viewRows_;
    Statement insertPiece_;
    Statement insertLateClient_;
    Statement endPiece_;
    Statement endFile_;
    std::set<std::size_t> piecesWithoutClient_;
};

} // namespace syncscope::recorder
