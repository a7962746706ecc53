#include "write/live_file.hpp"

#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <thread>
#include <utility>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr auto kCommitDelay = 100ms;
constexpr auto kCheckpointPeriod = 5s;
constexpr std::uint64_t kLongLogBytes = 8'000'000;

/// A transaction's most beyond its own data: a page or two of each table, in the log and the file.
constexpr std::uint64_t kTransactionBytes = 1'500'000;

} // namespace

LiveFile::LiveFile(std::filesystem::path file, bool overwrite, std::shared_ptr<DiskQuota> quota)
    : file_(std::move(file)), quota_(std::move(quota)) {
    DraftFile draft(file_, overwrite);
    if (quota_) {
        quota_->claim(file_, kTransactionBytes);
    }
    bool published = false;
    try {
        {
            Database empty = Database::write(draft.path(), file_.string());
            Tables::create(empty, Tables::Growth::WholeMatch);
            empty.execute("PRAGMA journal_mode = WAL");
        }
        draft.publish();
        published = true;
        database_ = Database::write(file_, file_.string());
        // This is how long a checkpoint waits for readers, whose reads are short.
        database_->waitForLocks(100);
        database_->execute("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0");
        tables_.emplace(*database_);
    } catch (const Error&) {
        close();
        if (std::error_code ignored; published) {
            std::filesystem::remove(file_, ignored);
            removeCompanions(file_);
        }
        throw;
    }
}

LiveFile::~LiveFile() {
    close();
}

void LiveFile::close() {
    tables_.reset();
    database_.reset();
    if (quota_) {
        std::exchange(quota_, nullptr)->release(file_);
    }
}

void LiveFile::addPiece(Piece piece) {
    pieces_.push_back(std::move(piece));
    nextCheckpoint_ = {};
}

std::uint64_t LiveFile::bytes() const {
    return sizeOnDisk(file_) + sizeOnDisk(companionOf(file_, "-wal"));
}

void LiveFile::transact(const std::function<void()>& action) {
    try {
        if (!commitDue_) {
            database_->execute("BEGIN IMMEDIATE");
            // A quota is measured on the disk, so nothing may wait in memory.
            commitDue_ = std::chrono::steady_clock::now() + (quota_ ? 0ms : kCommitDelay);
        }
        for (; written_.pieces < pieces_.size(); ++written_.pieces) {
            tables_->putPiece(written_.pieces, pieces_[written_.pieces]);
        }
        action();
    } catch (const std::exception&) {
        rollBack();
        checkpoint(); // An empty log may be the room that the next write needs.
        throw;
    }
}

void LiveFile::rollBack() {
    database_->tryExecute("ROLLBACK");
    tables_->afterRollback();
    commitDue_.reset();
    written_ = committed_;
}

void LiveFile::claimRoom(std::uint64_t growth) {
    // Whatever is in the log will for a moment be in the file too.
    const auto claim = [&] {
        quota_->claim(file_, bytes() + sizeOnDisk(companionOf(file_, "-wal")) + 2 * growth +
                                 kTransactionBytes);
    };
    // A long log would claim room, and have recordings deleted, for nothing.
    if (bytes() > 2 * sizeOnDisk(file_)) {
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
    try {
        const EncodedSlice slice = slicer.encode();
        if (quota_) {
            claimRoom(slice.bytes() + kRowBytes * slicer.records().size());
        }
        transact([&] { tables_->putSlice(++written_.slices, piece, slice, slicer.records()); });
    } catch (const std::exception&) {
        rollBack();
        throw;
    }
}

bool LiveFile::isCommitDue() const {
    const auto now = std::chrono::steady_clock::now();
    return commitDue_ ? now >= *commitDue_
                      : committed_.pieces < pieces_.size() && now >= nextCheckpoint_;
}

void LiveFile::commit() {
    transact([&] { database_->execute("COMMIT"); });
    commitDue_.reset();
    committed_ = written_;
    logged_ = true;
    if (sizeOnDisk(companionOf(file_, "-wal")) >= kLongLogBytes * (1 + blockedCheckpoints_)) {
        checkpoint();
    }
    maintain();
}

void LiveFile::maintain() {
    if (!commitDue_ && std::chrono::steady_clock::now() >= nextCheckpoint_) {
        checkpoint();
    }
}

void LiveFile::checkpoint() {
    nextCheckpoint_ = std::chrono::steady_clock::now() + kCheckpointPeriod;
    if (!logged_) {
        return;
    }
    // A passive checkpoint stops half way for a reader, and a copy of the file is then damaged.
    // One that fails changes nothing that a reader of file and log sees.
    database_->tryExecute("PRAGMA wal_checkpoint(TRUNCATE)");
    logged_ = sizeOnDisk(companionOf(file_, "-wal")) > 0;
    blockedCheckpoints_ = logged_ ? blockedCheckpoints_ + 1 : 0;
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
    DraftFile copy(file_, true);
    database_->prepare("VACUUM INTO ?").run(std::filesystem::absolute(copy.path()).string());
    tables_.reset();
    database_.reset();
    copy.publish();
}

void LiveFile::finish(const std::vector<bool>& ended) {
    // The marker goes in when all else is in the file itself, so that no copy of the file without
    // its log can have the marker and lack slices.
    checkpoint();
    const bool alone = leaveLogMode();
    transact([&] {
        for (std::size_t piece = 0; piece < ended.size(); ++piece) {
            if (ended[piece]) {
                tables_->endPiece(piece);
            }
        }
        tables_->endFile(written_.slices);
    });
    commit();
    if (!alone) {
        // Another program, such as an SQLite shell, keeps the file open. It keeps the old one.
        replaceWithCopy();
    }
    close();
}

} // namespace syncscope::recorder
