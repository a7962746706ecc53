#pragma once

// The index as an SQLite file, and the steps that fill and read it.

#include "store/database.hpp"

#include <syncscope/recorder/internal/triage.hpp>

namespace syncscope::recorder::triage {

/// Rolls back unless it is committed.
class Transaction {
public:
    enum class Kind : std::uint8_t { Read, Write };

    Transaction(Database& database, Kind kind) : database_(database) {
        database_.execute(kind == Kind::Write ? "BEGIN IMMEDIATE" : "BEGIN");
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() {
        if (!committed_) {
            database_.tryExecute("ROLLBACK");
        }
    }

    void commit() {
        database_.execute("COMMIT");
        committed_ = true;
    }

private:
    Database& database_;
    bool committed_ = false;
};

Database openIndexFile(const std::filesystem::path& file);
bool isIndexFile(const std::filesystem::path& file);

/// Brings the table `files` up to date, and notes the ids that changed as `unsorted`. Returns how
/// many JSON Lines logs it passed over.
std::int64_t scanFiles(Database& index, std::span<const std::filesystem::path> inputs,
                       const Progress& progress);

/// Gives the files of those ids their matches, and queues each match that gains or loses one.
void sortFilesIntoMatches(Database& index);

/// Analyses the queued matches, and returns how many.
std::int64_t analyseQueue(Database& index, const IndexUpdate& options);

std::vector<std::filesystem::path> filesOfMatch(Database& index, const std::string& matchId);

Triage readTriage(Database& index, const TriageView& view);

/// From a row that starts with: match_id, build, round, tick, client, client_name, entity_name,
/// command.
MatchMoment momentOfRow(const Statement& row);

} // namespace syncscope::recorder::triage
