// Finds out which recordings are new, changed or gone, without reading the others.

#include "analysis/progress_steps.hpp"
#include "analysis/survey.hpp"
#include "fleet/triage/index_file.hpp"
#include "store/draft_file.hpp"
#include "store/system.hpp"

#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::triage {
namespace {

namespace fs = std::filesystem;

/// Other processes get a turn at the index after this many files.
constexpr std::size_t kChangesInTransaction = 256;

struct FileChange {
    std::string path;
    std::string state;
    Micros modified{};
    std::string error; ///< Empty if it is readable.
    std::string recordedId;
    std::optional<std::int64_t> serverUid;
    std::string build;
    std::optional<std::int64_t> firstUnixUs;
    std::optional<std::int64_t> lastUnixUs;
};

/// By its server's side, or else by its first.
void identifyFile(FileChange& change) {
    const RecordingFile file = RecordingFile::open(change.path);
    if (file.pieces().empty()) {
        throw Error(change.path + ": nothing was recorded in it");
    }
    const auto server = std::ranges::find(file.pieces(), SideRole::Server,
                                          [](const Piece& each) { return each.info.role; });
    const Piece& piece = server == file.pieces().end() ? file.pieces().front() : *server;
    change.recordedId = piece.info.matchId;
    change.build = piece.info.buildLabel;
    if (server != file.pieces().end()) {
        change.serverUid = static_cast<std::int64_t>(piece.sideUid);
    }
    if (piece.startedUnix) {
        Micros lasted{};
        for (const StoredSlice& slice : file.slices()) {
            if (&file.pieces()[slice.piece] == &piece) {
                lasted = slice.summary.end - piece.origin.value_or(slice.summary.end);
            }
        }
        change.firstUnixUs = piece.startedUnix->count();
        change.lastUnixUs = (*piece.startedUnix + lasted).count();
    }
}

class FileScan {
public:
    FileScan(Database& index, const Progress& progress) : index_(index), progress_(progress) {
        // Paths are kept by SQLite, so that memory does not grow with them.
        index_.execute("DROP TABLE IF EXISTS temp.present; CREATE TEMP TABLE present("
                       "path TEXT PRIMARY KEY, state TEXT, modified INTEGER, error TEXT) "
                       "WITHOUT ROWID");
        notePresent_ = index_.prepare("INSERT OR IGNORE INTO present VALUES (?, ?, ?, ?)");
    }

    void list(std::span<const fs::path> inputs) {
        Transaction listing(index_, Transaction::Kind::Read);
        for (const fs::path& input : inputs) {
            std::error_code failure;
            const fs::path real = fs::canonical(input, failure);
            if (failure) {
                throw Error(input.string() + ": " + failure.message());
            }
            fs::is_directory(real, failure) ? listFolder(real) : listFile(real);
        }
        listing.commit();
    }

    void forgetDeleted() {
        Transaction deletion(index_, Transaction::Kind::Write);
        index_.execute(R"(
            REPLACE INTO queue(match_id) SELECT DISTINCT match_id FROM files
              WHERE path NOT IN (SELECT path FROM present) AND match_id IS NOT NULL;
            INSERT OR IGNORE INTO unsorted SELECT recorded_id FROM files
              WHERE path NOT IN (SELECT path FROM present);
            DELETE FROM files WHERE path NOT IN (SELECT path FROM present))");
        deletion.commit();
    }

    void readChanged() {
        for (std::string after;;) {
            std::vector<FileChange> changes = changesAfter(after);
            if (changes.empty()) {
                return;
            }
            onAllCores(changes.size(), stageOf(progress_, 0, 0),
                       [&](std::size_t place, const Progress& wanted) {
                           advance(wanted, 0.0);
                           identify(changes[place]);
                       });
            store(changes);
            after = changes.back().path;
        }
    }

    [[nodiscard]] std::int64_t logs() const { return logs_; }

private:
    /// Links to folders are not followed, as they may form a loop.
    void listFolder(const fs::path& folder) {
        advance(progress_, 0.0);
        std::error_code failure;
        for (fs::directory_iterator entry(folder, failure);
             !failure && entry != fs::directory_iterator(); entry.increment(failure)) {
            const std::string name = lowerCase(entry->path().filename().string());
            std::error_code unknown;
            if (name.starts_with('.')) {
                continue; // A draft, an upload in progress, or another program's own file.
            }
            if (entry->is_directory(unknown) && !entry->is_symlink(unknown)) {
                listFolder(entry->path());
            } else if (name.ends_with(kExtension)) {
                listFile(entry->path());
            } else if (name.find(".jsonl") != std::string::npos) {
                ++logs_;
            }
        }
        if (failure) {
            notePresent_.run(folder.string(), "", std::int64_t{0},
                             folder.string() + ": cannot list the folder: " + failure.message());
        }
    }

    /// A recording that is being written grows in its log.
    void listFile(const fs::path& file) {
        std::string state;
        std::chrono::nanoseconds modified{};
        for (const fs::path& part : {file, companionOf(file, "-wal")}) {
            if (const std::optional<FileState> now = stateOf(part); now && now->bytes > 0) {
                state += fmt::format("{} {} ", now->bytes, now->modified.count());
                modified = std::max(modified, now->modified);
            }
        }
        std::error_code unknown;
        notePresent_.run(
            file.string(), state, std::int64_t{std::chrono::floor<Micros>(modified).count()},
            fs::is_regular_file(file, unknown) ? std::string()
                                               : file.string() + ": this is not an ordinary file");
    }

    /// An unreadable file is always tried again: its permissions may have changed.
    std::vector<FileChange> changesAfter(const std::string& after) {
        Statement rows = index_.prepare(R"(
            SELECT path, present.state, modified, present.error
            FROM present LEFT JOIN files USING (path)
            WHERE path > ? AND (files.state IS NOT present.state OR files.error IS NOT NULL)
            ORDER BY path LIMIT ?)");
        std::vector<FileChange> changes;
        for (rows.with(after, std::int64_t{kChangesInTransaction}); rows.next();) {
            changes.push_back({.path = std::string(rows.text(0)),
                               .state = std::string(rows.text(1)),
                               .modified = Micros(rows.integer(2)),
                               .error = std::string(rows.text(3))});
        }
        return changes;
    }

    static void identify(FileChange& change) {
        try {
            if (change.error.empty()) {
                identifyFile(change);
            }
        } catch (const Error& error) {
            change.error = error.what();
        }
    }

    void store(const std::vector<FileChange>& changes) {
        Transaction writing(index_, Transaction::Kind::Write);
        Statement queueOldMatch =
            index_.prepare("REPLACE INTO queue(match_id) SELECT match_id FROM files "
                           "WHERE path = ? AND match_id IS NOT NULL");
        Statement unsort = index_.prepare(
            "INSERT OR IGNORE INTO unsorted SELECT recorded_id FROM files WHERE path = ?");
        Statement put = index_.prepare(
            "REPLACE INTO files VALUES (?1, ?2, ?3, iif(?9 = '', ?4, NULL), ?5, ?6, ?7, ?8, NULL, "
            "nullif(?9, ''))");
        for (const FileChange& change : changes) {
            queueOldMatch.run(change.path);
            unsort.run(change.path); // It may have been of another match before.
            put.run(change.path, change.state, std::int64_t{change.modified.count()},
                    change.recordedId, change.serverUid, change.build, change.firstUnixUs,
                    change.lastUnixUs, change.error);
            unsort.run(change.path);
        }
        writing.commit();
    }

    Database& index_;
    const Progress& progress_;
    Statement notePresent_;
    std::int64_t logs_ = 0;
};

} // namespace

std::int64_t scanFiles(Database& index, std::span<const fs::path> inputs,
                       const Progress& progress) {
    FileScan scan(index, progress);
    scan.list(inputs);
    scan.forgetDeleted();
    scan.readChanged();
    return scan.logs();
}

} // namespace syncscope::recorder::triage
