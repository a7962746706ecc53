#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>

namespace syncscope::recorder {
namespace {

std::error_code lastSystemError() {
    return {errno, std::generic_category()};
}

FileState fileStateFrom(const struct stat& status) {
    return {.identity = {status.st_dev, status.st_ino},
            .bytes = S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0,
            .modified = std::chrono::seconds(status.st_mtim.tv_sec) +
                        std::chrono::nanoseconds(status.st_mtim.tv_nsec),
            .deleted = status.st_nlink == 0};
}

struct flock lockRequest(short type, ByteRange range) {
    struct flock request{};
    request.l_type = type;
    request.l_whence = SEEK_SET;
    request.l_start = range.first;
    request.l_len = range.count;
    return request;
}

/// The descriptors of all FileHandles. The child of a fork closes its copies, which would keep
/// their locks alive after the parent's death.
struct OpenHandles {
    std::mutex mutex;
    std::set<int*> descriptors;
};

/// Never destroyed, as a game may close its recorder while it exits.
OpenHandles& openHandles() {
    static auto* const handles = new OpenHandles;
    return *handles;
}

void closeHandlesInChild() {
    for (int* const descriptor : openHandles().descriptors) {
        close(*descriptor);
        *descriptor = -1;
    }
    openHandles().mutex.unlock();
}

// Handlers run before a fork in the reverse of this order. So a fork takes the mutex only after it
// has waited for the ForkBarriers, behind which threads may need it.
[[maybe_unused]] const int kHandlesWatchForks = pthread_atfork(
    [] { openHandles().mutex.lock(); }, [] { openHandles().mutex.unlock(); }, closeHandlesInChild);

} // namespace

std::filesystem::path absolutePath(const std::filesystem::path& file) {
    return std::filesystem::absolute(file);
}

std::filesystem::path resolvedPath(const std::filesystem::path& file) {
    std::error_code unknown;
    return std::filesystem::weakly_canonical(file, unknown);
}

int openToRead(const std::filesystem::path& file) {
    return file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY | O_CLOEXEC);
}

std::FILE* openToWrite(const std::filesystem::path& file, bool mustBeNew) {
    return std::fopen(file.c_str(), mustBeNew ? "wbx" : "wb");
}

std::FILE* openTemporaryFile() {
    return std::tmpfile();
}

void flushToDisk(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
    const std::error_code failure = lastSystemError();
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (!flushed) {
        throw Error(file.string() + ": cannot write: " + failure.message());
    }
}

bool renameIfFree(const std::filesystem::path& from, const std::filesystem::path& to) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
        return true;
    }
    // Some file systems lack the flag, so look and then rename.
    std::error_code failure;
    if (errno == EEXIST || std::filesystem::exists(to, failure)) {
        return false;
    }
    std::filesystem::rename(from, to, failure);
    if (failure) {
        throw Error(to.string() + ": cannot create it: " + failure.message());
    }
    return true;
}

std::error_code renameOver(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code failure;
    std::filesystem::rename(from, to, failure);
    return failure;
}

std::error_code createFile(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0 ? std::error_code() : lastSystemError();
}

std::size_t openFileLimit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

std::optional<FileState> stateOf(const std::filesystem::path& file) {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? std::optional(fileStateFrom(status)) : std::nullopt;
}

FileHandle::FileHandle(const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) {
        const std::error_code failure = lastSystemError();
        throw Error(file.string() + ": cannot open it: " + failure.message());
    }
    const std::scoped_lock lock(openHandles().mutex);
    openHandles().descriptors.insert(&descriptor_);
}

FileHandle::~FileHandle() {
    unlock({0, 0}); // A child that has not yet closed its copy would keep the locks.
    {
        const std::scoped_lock lock(openHandles().mutex);
        openHandles().descriptors.erase(&descriptor_);
    }
    close(descriptor_);
}

void FileHandle::lockShared(ByteRange range) const {
    struct flock request = lockRequest(F_RDLCK, range);
    fcntl(descriptor_, F_OFD_SETLK, &request);
}

void FileHandle::unlock(ByteRange range) const {
    struct flock request = lockRequest(F_UNLCK, range);
    fcntl(descriptor_, F_OFD_SETLK, &request);
}

bool FileHandle::isLockedByAnother(ByteRange range) const {
    struct flock request = lockRequest(F_WRLCK, range);
    return fcntl(descriptor_, F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
}

FileState FileHandle::state() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) {
        const std::error_code failure = lastSystemError();
        throw Error("the recording's file is no longer open: " + failure.message());
    }
    return fileStateFrom(status);
}

std::optional<std::filesystem::path> FileHandle::currentPath() const {
    std::error_code unknown;
    const auto path =
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor_), unknown);
    const auto there = stateOf(path);
    return there && there->identity == state().identity ? std::optional(path) : std::nullopt;
}

} // namespace syncscope::recorder
