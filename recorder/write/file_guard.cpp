#include "write/file_guard.hpp"

#include "store/draft_file.hpp"

#include <utility>

namespace syncscope::recorder {
namespace {

// SQLite's file format fixes both, so that all of its versions can share a file.
constexpr ByteRange kDatabaseInUse{0x4000'0002, 510};
constexpr ByteRange kLogIndexInUse{128};

bool isAt(const FileState& file, const std::filesystem::path& path) {
    const auto there = stateOf(path);
    return there && there->identity == file.identity;
}

} // namespace

FileGuard::FileGuard(const std::filesystem::path& draft, std::filesystem::path file)
    : file_(std::move(file)), database_(draft), expected_(database_.state()) {
    database_.lockShared(kDatabaseInUse);
    database_.lockShared(kRecordingLock);
}

void FileGuard::guardLog() {
    index_.emplace(companionOf(file_, "-shm"));
    index_->lockShared(kLogIndexInUse);
    log_ = Log{file_, stateOf(companionOf(file_, "-wal")).value_or(FileState()), index_->state()};
}

void FileGuard::removeLog() {
    if (const auto log = std::exchange(log_, std::nullopt)) {
        for (const auto& [suffix, file] :
             {std::pair("-wal", log->wal), std::pair("-shm", log->index)}) {
            if (std::error_code ignored; isAt(file, companionOf(log->database, suffix))) {
                std::filesystem::remove(companionOf(log->database, suffix), ignored);
            }
        }
    }
    index_.reset();
}

bool FileGuard::wasWritten() const {
    return database_.state() != expected_ ||
           (log_ && sizeOnDisk(companionOf(log_->database, "-wal")) != log_->wal.bytes);
}

void FileGuard::expectPresentState(Writes writes) {
    if (writes == Writes::FileAndLog || !log_) {
        expected_ = database_.state();
    }
    if (log_) {
        log_->wal.bytes = sizeOnDisk(companionOf(log_->database, "-wal"));
    }
}

void FileGuard::ownWrite(Writes writes, const std::function<void()>& write) {
    written_ = written_ || wasWritten();
    try {
        write();
    } catch (...) {
        expectPresentState(writes);
        throw;
    }
    expectPresentState(writes);
}

FileGuard::Change FileGuard::check() {
    const FileState now = database_.state();
    if (now.deleted) {
        return stateOf(file_) ? Change::Replaced : Change::Deleted;
    }
    if (std::exchange(written_, false) || wasWritten()) {
        expectPresentState(Writes::FileAndLog);
        return Change::Written;
    }
    if (!isAt(now, file_)) {
        const auto moved = database_.currentPath();
        if (!moved) {
            // After a chroot or a change of user no name leads to it, and all is still well.
            return stateOf(file_) ? Change::Replaced : Change::None;
        }
        file_ = *moved;
    }
    if (!log_) {
        return Change::None;
    }
    if (log_->database != file_) {
        return Change::Moved;
    }
    const bool logIsThere = isAt(log_->wal, companionOf(file_, "-wal")) &&
                            isAt(log_->index, companionOf(file_, "-shm"));
    return logIsThere ? Change::None : Change::LogDeleted;
}

void FileGuard::releaseToSqlite() {
    database_.unlock(kDatabaseInUse);
    if (index_) {
        index_->unlock(kLogIndexInUse);
    }
}

void FileGuard::endRecording() {
    database_.unlock(kRecordingLock);
}

} // namespace syncscope::recorder
