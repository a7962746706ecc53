#include "write/live_file.hpp"

#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <thread>
#include <utility>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr auto kCommitDelay = 200ms;
constexpr auto kCheckPeriod = 1s;
constexpr auto kCheckpointPeriod = 5s;
constexpr std::uint64_t kLongLogBytes = 8'000'000;

/// A transaction's most beyond its own data: a page or two of each table, in the log and the file.
constexpr std::uint64_t kTransactionBytes = 1'500'000;

} // namespace

LiveFile::LiveFile(std::filesystem::path file, bool overwrite, std::shared_ptr<DiskQuota> quota,
                   SharedStatus& status)
    : name_(std::move(file)), quota_(std::move(quota)), status_(status) {
    const FileSizeSignalBlock onTheGamesThread;
    DraftFile draft(name_, overwrite);
    if (quota_) {
        quota_->claim(name_, kTransactionBytes);
    }
    bool published = false;
    try {
        {
            Database empty = Database::write(draft.path(), utf8Of(name_));
            Tables::create(empty);
            empty.execute("PRAGMA journal_mode = WAL");
        }
        // The game may change its working folder.
        guard_.emplace(draft.path(), absolutePath(name_));
        draft.publish();
        published = true;
        connect();
    } catch (const Error&) {
        close();
        if (std::error_code ignored; published) {
            std::filesystem::remove(name_, ignored);
            removeCompanions(name_);
        }
        throw;
    }
}

LiveFile::~LiveFile() {
    const FileSizeSignalBlock onTheGamesThread;
    close();
}

void LiveFile::connect() {
    try {
        database_ = Database::write(guard_->path(), utf8Of(name_));
        // This is how long a checkpoint waits for readers, whose reads are short.
        database_->waitForLocks(100);
        database_->execute("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0");
        tables_.emplace(*database_);
        guard_->guardLog();
    } catch (const Error&) {
        disconnect();
        throw;
    }
    // New Tables learn the game's description from the pieces.
    written_.pieces = committed_.pieces = 0;
}

void LiveFile::disconnect() {
    tables_.reset();
    database_.reset();
}

void LiveFile::close() {
    if (guard_) {
        guard_->releaseToSqlite();
    }
    disconnect();
    guard_.reset();
    if (quota_) {
        std::exchange(quota_, nullptr)->release(name_);
    }
}

void LiveFile::checkFile() {
    using Change = FileGuard::Change;
    if (!guard_) {
        throw Error(lost_);
    }
    nextCheck_ = std::chrono::steady_clock::now() + kCheckPeriod;
    Change change = guard_->check();
    if (change == Change::Written) {
        checkContents(true);
        change = guard_->check();
    }
    if (change == Change::Deleted || change == Change::Replaced) {
        giveUp(change == Change::Deleted ? "deleted" : "replaced by another file");
    }
    // The old log serves until a reader lets it be emptied.
    if ((change == Change::Moved || change == Change::LogDeleted) && emptyLog()) {
        disconnect();
        guard_->removeLog();
        removeCompanions(guard_->path());
        status_.report(change == Change::Moved
                           ? fmt::format("{}: it was moved, and the recording goes on in {}",
                                         utf8Of(name_), utf8Of(guard_->path()))
                           : utf8Of(name_) + ": its -wal or -shm file was deleted, and the "
                                             "recording goes on with a new one");
        connect();
    }
}

void LiveFile::checkContents(bool everyPage) {
    if (!database_) {
        return; // The next write opens it, and fails if it is no recording.
    }
    bool intact = false;
    try {
        database_->execute("PRAGMA shrink_memory");
        intact = database_->integer("SELECT max(id) FROM slices") == committed_.slices &&
                 (committed_.pieces == 0 ||
                  database_->integer("SELECT side_uid FROM pieces WHERE id = 0") ==
                      static_cast<std::int64_t>(pieces_[0].sideUid)) &&
                 (!everyPage ||
                  database_->integer("SELECT quick_check = 'ok' FROM pragma_quick_check") == 1);
    } catch (const Error&) {
        intact = false;
    }
    if (!intact) {
        giveUp("overwritten or truncated");
    }
}

void LiveFile::giveUp(std::string_view whatHappened) {
    lost_ = fmt::format("{}: it was {} while it was being written, so the recording is lost",
                        utf8Of(name_), whatHappened);
    // The guard's lock keeps SQLite from moving our log into what is now another's file.
    disconnect();
    guard_->removeLog();
    close();
    throw Error(lost_);
}

void LiveFile::addPiece(Piece piece) {
    piece.sideUid = randomId();
    pieces_.push_back(std::move(piece));
    nextCheckpoint_ = {};
}

std::uint64_t LiveFile::bytes() const {
    return guard_ ? sizeOnDisk(guard_->path()) + logBytes() : finishedBytes_;
}

std::uint64_t LiveFile::logBytes() const {
    return sizeOnDisk(companionOf(guard_->path(), "-wal"));
}

void LiveFile::transact(const std::function<void()>& action) {
    if (!commitDue_) {
        checkFile();
    }
    try {
        if (!database_) {
            connect();
        }
        if (!commitDue_) {
            database_->execute("BEGIN IMMEDIATE");
            // A quota is measured on the disk, so nothing may wait in memory.
            commitDue_ = std::chrono::steady_clock::now() + (quota_ ? 0ms : kCommitDelay);
        }
        // SQLite may write to the log at any step of a large transaction.
        guard_->ownWrite(FileGuard::Writes::LogIfAny, [&] {
            for (; written_.pieces < pieces_.size(); ++written_.pieces) {
                tables_->putPiece(written_.pieces, pieces_[written_.pieces]);
            }
            action();
        });
    } catch (const std::exception&) {
        rollBack();
        checkpoint(); // An empty log may be the room that the next write needs.
        throw;
    }
}

void LiveFile::rollBack() {
    if (database_) {
        database_->tryExecute("ROLLBACK");
        tables_->afterRollback();
    }
    commitDue_.reset();
    written_ = committed_;
}

void LiveFile::claimRoom(std::uint64_t growth) {
    // Whatever is in the log will for a moment be in the file too.
    const auto claim = [&] {
        quota_->claim(name_, bytes() + logBytes() + 2 * growth + kTransactionBytes);
    };
    // A long log would claim room, and have recordings deleted, for nothing.
    if (2 * logBytes() > bytes()) {
        checkpoint();
    }
    try {
        claim();
    } catch (const Error&) {
        checkpoint();
        claim();
    }
}

void LiveFile::write(std::size_t piece, const Slicer& slicer) {
    constexpr std::uint64_t kRowBytes = 64;
    if (!guard_) {
        throw Error(lost_);
    }
    try {
        const EncodedSlice slice = slicer.encode(Effort::Least);
        if (quota_) {
            claimRoom(slice.bytes() + kRowBytes * slicer.records().size() +
                      (tables_ ? tables_->openPackBytes() / 2 : 0));
        }
        transact([&] { tables_->putSlice(++written_.slices, piece, slice, slicer.records()); });
    } catch (const std::exception&) {
        rollBack();
        throw;
    }
}

bool LiveFile::isCommitDue(std::chrono::steady_clock::time_point by) const {
    return commitDue_ ? by >= *commitDue_
                      : guard_ && committed_.pieces < pieces_.size() && by >= nextCheckpoint_;
}

void LiveFile::commit() {
    transact([&] {
        tables_->flush();
        database_->execute("COMMIT");
    });
    commitDue_.reset();
    committed_ = written_;
    logged_ = true;
    if (logBytes() >= kLongLogBytes * (1 + blockedCheckpoints_)) {
        checkpoint();
    }
    maintain();
}

void LiveFile::maintain() {
    const auto now = std::chrono::steady_clock::now();
    if (commitDue_ || !guard_) {
        return;
    }
    if (now >= nextCheckpoint_) {
        checkpoint();
    } else if (now >= nextCheck_) {
        checkFile();
    }
}

void LiveFile::checkpoint() {
    nextCheckpoint_ = std::chrono::steady_clock::now() + kCheckpointPeriod;
    checkFile();
    emptyLog();
}

bool LiveFile::emptyLog() {
    if (!logged_) {
        return true;
    }
    // A passive checkpoint stops half way for a reader, and a copy of the file is then damaged.
    // One that fails changes nothing that a reader of file and log sees.
    try {
        guard_->ownWrite(FileGuard::Writes::FileAndLog, [&] {
            logged_ = database_->integer("PRAGMA wal_checkpoint(TRUNCATE)") != 0;
        });
    } catch (const Error&) {
        logged_ = true;
    }
    blockedCheckpoints_ = logged_ ? blockedCheckpoints_ + 1 : 0;
    return !logged_;
}

bool LiveFile::leaveLogMode() {
    // It takes a moment at which no reader has the file open. Ours close it between reads.
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (!database_->tryExecute("PRAGMA journal_mode = MEMORY")) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(3ms);
    }
    return true;
}

void LiveFile::replaceWithCopy() {
    guard_->endRecording();
    DraftFile copy(guard_->path(), true);
    database_->prepare("VACUUM INTO ?").run(utf8Of(copy.path()));
    disconnect();
    copy.publish();
}

void LiveFile::closeLastPack() {
    try {
        if (quota_ && tables_) {
            claimRoom(tables_->openPackBytes() / 2);
        }
        transact([&] { tables_->closePack(); });
        commit();
    } catch (const Error&) {
        rollBack(); // For want of room, its slices stay as they were committed.
    }
}

void LiveFile::finish(const std::vector<bool>& ended) {
    closeLastPack();
    // The marker goes in when all else is in the file itself, so that no copy of the file without
    // its log can have the marker and lack slices.
    checkpoint();
    if (!database_) {
        connect();
    }
    checkContents(false); // The guard misses a stranger's write that falls within a checkpoint.
    guard_->releaseToSqlite();
    bool alone = false;
    guard_->ownWrite(FileGuard::Writes::FileAndLog, [&] { alone = leaveLogMode(); });
    if (alone) {
        guard_->removeLog();
    }
    transact([&] {
        for (std::size_t piece = 0; piece < ended.size(); ++piece) {
            if (ended[piece]) {
                tables_->endPiece(piece);
            }
        }
        tables_->endFile(written_.slices);
    });
    commit();
    checkFile();
    // Another program, such as an SQLite shell, may keep the file open.
    if (!alone && kOpenFilesCanBeReplaced) {
        replaceWithCopy(); // It keeps the old one.
    } else if (!alone) {
        emptyLog(); // The file stays in WAL mode, and is whole without its log.
    }
    finishedBytes_ = bytes();
    close();
}

} // namespace syncscope::recorder
