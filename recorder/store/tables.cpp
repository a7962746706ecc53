#include "store/tables.hpp"

#include "store/headers.hpp"
#include "store/late_client.hpp"
#include "store/system.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/names.hpp>
#include <syncscope/schema/sql.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

void checkSameMatch(const SideInfo& known, const SideInfo& added) {
    if (added.matchId != known.matchId) {
        throw Error(fmt::format("match {} is not match {}; take one match at a time", added.matchId,
                                known.matchId));
    }
}

void Tables::create(Database& database, Growth growth) {
    // Chunks are a few kB each, and leave pages of 8 kB an eighth empty. Pages of 32 kB waste
    // little of a long match, but make an empty recording 400 kB.
    database.execute(
        fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = OFF;"
                    "PRAGMA synchronous = OFF; BEGIN;"
                    "PRAGMA application_id = {}; PRAGMA user_version = {}; {} {} COMMIT",
                    growth == Growth::WholeMatch ? 32768 : 8192, kApplicationId, kFormatVersion,
                    tablesSql(), viewsSql()));
}

Tables::Tables(Database& database)
    : viewRows_(database),
      insertPiece_(database.prepare("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?, 0, ?)")),
      insertSlice_(database.prepare("INSERT INTO slices VALUES (?, ?, ?)")),
      insertChunk_(database.prepare("INSERT INTO chunks VALUES (?, ?, ?)")),
      insertLateClient_(database.prepare("INSERT OR IGNORE INTO late_clients VALUES (?, ?)")),
      endPiece_(database.prepare("UPDATE pieces SET ended = 1 WHERE id = ?")),
      endFile_(database.prepare("INSERT INTO end_marker VALUES (?)")) {}

void Tables::putPiece(std::size_t number, Piece piece) {
    if (piece.sideUid == 0) {
        piece.sideUid = randomId();
    }
    if (piece.writerVersion.empty()) {
        piece.writerVersion = SYNCSCOPE_VERSION;
    }
    insertPiece_.run(static_cast<std::int64_t>(number), piece.info.matchId,
                     static_cast<std::int64_t>(piece.sideUid), nameOf(piece.info.role),
                     encodePiece(piece));
    if (lacksClientId(piece.info)) {
        piecesWithoutClient_.insert(number);
    }
    viewRows_.describe(number, piece.info.description);
}

void Tables::putSlice(std::int64_t number, std::size_t piece, const EncodedSlice& slice,
                      std::span<const Record> records) {
    if (static_cast<std::size_t>(number) > kMaxSlices) {
        throw Error(fmt::format("a recording holds at most {} slices", kMaxSlices));
    }
    insertSlice_.run(number, static_cast<std::int64_t>(piece), slice.summary);
    for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
        if (!slice.chunks[kind].empty()) {
            insertChunk_.run(chunkId(number, static_cast<RecordKind>(kind)),
                             static_cast<std::int64_t>(piece), slice.chunks[kind]);
        }
    }
    viewRows_.write(static_cast<std::int64_t>(piece), records);
    if (piecesWithoutClient_.contains(piece)) {
        putLateClient(piece, firstClientIn(records));
    }
}

void Tables::putLateClient(std::size_t piece, ClientId client) {
    if (client != kNoClient) {
        insertLateClient_.run(static_cast<std::int64_t>(piece), std::int64_t{client.value});
    }
}

void Tables::endPiece(std::size_t piece) {
    endPiece_.run(static_cast<std::int64_t>(piece));
}

void Tables::endFile(std::int64_t slices) {
    endFile_.run(slices);
}

} // namespace syncscope::recorder
