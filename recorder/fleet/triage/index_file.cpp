#include "fleet/triage/index_file.hpp"

#include <syncscope/recorder/internal/database_header.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::triage {
namespace {

constexpr std::string_view kIndexSignature = "SYNT"; ///< As its `application_id`.
constexpr std::int64_t kIndexApplicationId = 0x53594E54;
constexpr std::int64_t kIndexVersion = 2;
/// Another process may be summing up a million matches.
constexpr int kIndexLockWaitMs = 120'000;

// Every row of results is keyed by the match's own id, so indexes merge by copying rows.
constexpr std::string_view kIndexTables = R"(
CREATE TABLE files(
  path TEXT PRIMARY KEY, state TEXT NOT NULL, modified_unix_us INTEGER NOT NULL,
  recorded_id TEXT, server_uid INTEGER, build TEXT, first_unix_us INTEGER, last_unix_us INTEGER,
  match_id TEXT, error TEXT) WITHOUT ROWID;
CREATE INDEX files_by_recorded_id ON files(recorded_id);
CREATE INDEX files_by_match ON files(match_id);
CREATE TABLE unsorted(recorded_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE queue(turn INTEGER PRIMARY KEY AUTOINCREMENT, match_id TEXT NOT NULL UNIQUE);
CREATE TABLE matches(
  match_id TEXT PRIMARY KEY, game TEXT NOT NULL, build TEXT NOT NULL, started_unix_us INTEGER,
  seconds REAL NOT NULL, has_server INTEGER NOT NULL, complete INTEGER NOT NULL,
  analysed_by TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE players(
  match_id TEXT NOT NULL, client INTEGER NOT NULL, client_name TEXT NOT NULL,
  player_name TEXT NOT NULL, client_build TEXT NOT NULL, seconds REAL NOT NULL,
  recorded_seconds REAL NOT NULL, round_trip_ms REAL, loss_down_percent REAL, loss_up_percent REAL,
  starved_percent REAL, corrections_per_minute REAL, down_bytes_per_s REAL, up_bytes_per_s REAL,
  ack_round_trip_ms REAL, PRIMARY KEY(match_id, client)) WITHOUT ROWID;
CREATE TABLE findings(
  match_id TEXT NOT NULL, client INTEGER, client_name TEXT NOT NULL, client_build TEXT NOT NULL,
  fingerprint TEXT NOT NULL, cause TEXT NOT NULL, class TEXT NOT NULL, field TEXT NOT NULL,
  occurrences INTEGER NOT NULL, impact REAL, cites_server INTEGER NOT NULL,
  cites_client INTEGER NOT NULL, round INTEGER NOT NULL, tick INTEGER NOT NULL,
  entity_name TEXT NOT NULL, summary TEXT, fix TEXT, command TEXT);
CREATE INDEX findings_by_match ON findings(match_id);
CREATE INDEX faults_by_fingerprint ON findings(fingerprint)
  WHERE class IN ('bug', 'cheat', 'suspect');
CREATE TABLE marks(
  match_id TEXT NOT NULL, client INTEGER, client_name TEXT NOT NULL, source TEXT NOT NULL,
  text TEXT NOT NULL, unix_us INTEGER, round INTEGER NOT NULL, tick INTEGER NOT NULL,
  fingerprint TEXT, command TEXT NOT NULL);
CREATE INDEX marks_by_match ON marks(match_id);
CREATE INDEX marks_by_time ON marks(unix_us);
CREATE TABLE problems(match_id TEXT NOT NULL, message TEXT NOT NULL);
CREATE INDEX problems_by_match ON problems(match_id);
CREATE TABLE statuses(
  fingerprint TEXT PRIMARY KEY, status TEXT NOT NULL, last_build TEXT NOT NULL) WITHOUT ROWID;
)";

// Version 1 has round trips of both kinds in one column, so its matches are read again.
constexpr std::string_view kIndexUpgrade = R"(
ALTER TABLE players ADD COLUMN ack_round_trip_ms REAL;
UPDATE players SET round_trip_ms = NULL;
INSERT OR IGNORE INTO queue(match_id) SELECT match_id FROM matches;
)";

} // namespace

bool isIndexFile(const std::filesystem::path& file) {
    const auto header = readDatabaseHeader(file);
    return header && header->applicationId == kIndexSignature;
}

Database openIndexFile(const std::filesystem::path& file) {
    std::error_code absent;
    const bool isEmpty = std::filesystem::file_size(file, absent) == 0 || absent;
    if (!isEmpty && !isIndexFile(file)) {
        throw Error(file.string() + ": this is not a triage index, so it was left alone");
    }
    Database index = Database::write(file, file.string());
    index.waitForLocks(kIndexLockWaitMs);
    index.execute("PRAGMA trusted_schema = OFF; PRAGMA synchronous = NORMAL");
    if (index.integer("PRAGMA user_version") < kIndexVersion) {
        Transaction creation(index, Transaction::Kind::Write);
        if (const auto version = index.integer("PRAGMA user_version"); version < kIndexVersion) {
            index.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                      kIndexApplicationId, kIndexVersion,
                                      version == 0 ? kIndexTables : kIndexUpgrade));
        }
        creation.commit();
    }
    if (index.integer("PRAGMA user_version") > kIndexVersion) {
        throw Error(file.string() + ": a newer version of Syncscope made this index");
    }
    return index;
}

std::vector<std::filesystem::path> filesOfMatch(Database& index, const std::string& matchId) {
    std::vector<std::filesystem::path> files;
    Statement rows = index.prepare("SELECT path FROM files WHERE match_id = ? ORDER BY path");
    for (rows.with(matchId); rows.next();) {
        files.emplace_back(rows.text(0));
    }
    return files;
}

MatchMoment momentOfRow(const Statement& row) {
    MatchMoment moment{.matchId = std::string(row.text(0)),
                       .build = std::string(row.text(1)),
                       .round = static_cast<std::size_t>(row.integer(2)),
                       .tick = {row.integer(3)},
                       .clientName = std::string(row.text(5)),
                       .entityName = std::string(row.text(6)),
                       .command = std::string(row.text(7))};
    if (row.real(4)) {
        moment.client = ClientId{static_cast<std::uint32_t>(row.integer(4))};
    }
    return moment;
}

} // namespace syncscope::recorder::triage
