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

void Tables::create(Database& database) {
    // Pages are small, as each table takes one and each chunk wastes a quarter of one.
    database.execute(fmt::format(
        "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF;"
        "PRAGMA synchronous = OFF; BEGIN;"
        "PRAGMA application_id = {}; PRAGMA user_version = {}; {} {} COMMIT",
        kApplicationId, kFormatVersion, tablesSql(), viewsSql()));
}

Tables::Tables(Database& database)
    : database_(database), pack_(database), viewRows_(database),
      insertPiece_(database.prepare("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?, 0, ?)")),
      insertLateClient_(database.prepare("INSERT OR IGNORE INTO late_clients VALUES (?, ?)")),
      endPiece_(database.prepare("UPDATE pieces SET ended = 1 WHERE id = ?")),
      endFile_(database.prepare("INSERT INTO end_marker VALUES (?)")) {
    // Some builds of SQLite would write zeros over each page that a pack sets free.
    database.execute("PRAGMA secure_delete = FAST");
}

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
    pack_.describe(number, piece.info.description);
    viewRows_.describe(number, piece.info.description);
}

void Tables::putSlice(std::int64_t number, std::size_t piece, const EncodedSlice& slice,
                      std::span<const Record> records) {
    if (static_cast<std::size_t>(number) > kMaxSlices) {
        throw Error(fmt::format("a recording holds at most {} slices", kMaxSlices));
    }
    if (pack_.endsBefore(piece, slice)) {
        closePack();
    }
    pack_.add(number, piece, slice);
    viewRows_.add(static_cast<std::int64_t>(piece), records);
    if (piecesWithoutClient_.contains(piece)) {
        putLateClient(piece, firstClientIn(records));
    }
}

void Tables::flush() {
    pack_.writeSingly();
    std::ranges::for_each(viewRows_.runs(), &RunTable::flush);
}

void Tables::closePack() {
    if (pack_.deleteSingles()) {
        std::ranges::for_each(viewRows_.runs(), &RunTable::deleteShortRuns);
        // The pack then goes at the file's end, so one that is cut short keeps its earlier packs.
        database_.execute("PRAGMA incremental_vacuum");
    }
    pack_.close();
    std::ranges::for_each(viewRows_.runs(), &RunTable::closePack);
}

void Tables::afterRollback() {
    pack_.clear();
    viewRows_.afterRollback();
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
    closePack();
    endFile_.run(slices);
}

} // namespace syncscope::recorder
