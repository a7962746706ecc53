#include "write/live_file.hpp"

#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <thread>
#include <utility>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckpointPeriod = 5s;
constexpr std::uint64_t kLongLogBytes = 8'000'000;

/// A transaction's most beyond its own data: a page or two of each table, in the log and the file.
constexpr std::uint64_t kTransactionBytes = 400'000;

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
            Tables::create(empty);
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

std::size_t LiveFile::addPiece(Piece piece) {
    pieces_.push_back(std::move(piece));
    nextCheckpoint_ = {};
    return pieces_.size() - 1;
}

std::uint64_t LiveFile::bytes() const {
    return sizeOnDisk(file_) + sizeOnDisk(companionOf(file_, "-wal"));
}

void LiveFile::transact(const std::function<void()>& action) {
    try {
        database_->execute("BEGIN IMMEDIATE");
        for (std::size_t piece = piecesWritten_; piece < pieces_.size(); ++piece) {
            tables_->putPiece(piece, pieces_[piece]);
        }
        action();
        database_->execute("COMMIT");
    } catch (const std::exception&) {
        database_->tryExecute("ROLLBACK");
        checkpoint(); // An empty log may be the room that the next write needs.
        throw;
    }
    piecesWritten_ = pieces_.size();
    logged_ = true;
}

void LiveFile::write(std::size_t piece, const Slicer& slicer) {
    const EncodedSlice slice = slicer.encode();
    const std::filesystem::path log = companionOf(file_, "-wal");
    if (quota_) {
        // Whatever is in the log will for a moment be in the file too.
        constexpr std::uint64_t kRowBytes = 128;
        const std::uint64_t growth =
            kTransactionBytes + 2 * (slice.bytes() + kRowBytes * slicer.records().size());
        const auto claim = [&] { quota_->claim(file_, bytes() + sizeOnDisk(log) + growth); };
        if (sizeOnDisk(log) > sizeOnDisk(file_)) {
            checkpoint();
        }
        try {
            claim();
        } catch (const Error&) {
            checkpoint();
            claim();
        }
    }
    transact([&] { tables_->putSlice(slices_ + 1, piece, slice, slicer.records()); });
    ++slices_;
    if (sizeOnDisk(log) >= kLongLogBytes * (1 + blockedCheckpoints_)) {
        checkpoint();
    }
}

void LiveFile::maintain() {
    if (std::chrono::steady_clock::now() < nextCheckpoint_) {
        return;
    }
    if (piecesWritten_ < pieces_.size()) {
        transact([] {});
    }
    checkpoint();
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
        tables_->endFile(slices_);
    });
    if (!alone) {
        // Another program, such as an SQLite shell, keeps the file open. It keeps the old one.
        replaceWithCopy();
    }
    close();
}

} // namespace syncscope::recorder
