#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <limits>
#include <memory>

namespace syncscope::recorder {
namespace {

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

std::error_code lastSystemError() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Null if it fails. As on other systems, the handle keeps nobody from using or removing the file.
OwnedHandle openShared(const std::filesystem::path& file, DWORD access,
                       DWORD creation = OPEN_EXISTING, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
    HANDLE handle =
        CreateFileW(file.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, creation, flags, nullptr);
    return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

/// Hands a handle that was just opened to the C library, or sets `errno` to why there is none.
int descriptorOf(OwnedHandle handle, int flags) {
    if (!handle) {
        const std::error_condition cause = lastSystemError().default_error_condition();
        errno = cause.category() == std::generic_category() ? cause.value() : EACCES;
        return -1;
    }
    return _open_osfhandle(reinterpret_cast<std::intptr_t>(handle.release()), flags | _O_BINARY);
}

std::FILE* streamOf(OwnedHandle handle, const char* mode) {
    const int descriptor = descriptorOf(std::move(handle), _O_RDWR);
    return descriptor < 0 ? nullptr : _fdopen(descriptor, mode);
}

std::uint64_t joinedHalves(DWORD high, DWORD low) {
    return std::uint64_t{high} << 32 | low;
}

/// A folder's listing, which the C library reads, lags behind a file that is being written.
std::optional<FileState> stateOfHandle(HANDLE handle) {
    BY_HANDLE_FILE_INFORMATION about{};
    if (GetFileInformationByHandle(handle, &about) == 0) {
        return std::nullopt;
    }
    // Windows counts tenths of microseconds since 1601.
    constexpr std::int64_t kUnixEpoch = 116'444'736'000'000'000;
    constexpr std::int64_t kFarthest = std::numeric_limits<std::int64_t>::max() / 100;
    const auto written = static_cast<std::int64_t>(
        joinedHalves(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime));
    // Wine, and so Proton, forgets the volume of an open file that is renamed. No rename changes
    // it.
    return FileState{.identity = {0, joinedHalves(about.nFileIndexHigh, about.nFileIndexLow)},
                     .bytes = joinedHalves(about.nFileSizeHigh, about.nFileSizeLow),
                     .modified = std::chrono::nanoseconds(
                         100 * std::clamp(written - kUnixEpoch, -kFarthest, kFarthest)),
                     .deleted = about.nNumberOfLinks == 0};
}

/// A virus scanner or an indexer opens a new file for a moment, and nothing can rename it then.
std::error_code moveFile(const std::filesystem::path& from, const std::filesystem::path& to,
                         DWORD flags) {
    for (int attempt = 0; MoveFileExW(from.c_str(), to.c_str(), flags) == 0; ++attempt) {
        const std::error_code failure = lastSystemError();
        if (attempt == 50 || (failure.value() != ERROR_SHARING_VIOLATION &&
                              failure.value() != ERROR_ACCESS_DENIED)) {
            return failure;
        }
        Sleep(10);
    }
    return {};
}

OVERLAPPED startOf(ByteRange range) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(range.first);
    place.OffsetHigh = static_cast<DWORD>(range.first >> 32);
    return place;
}

bool tryLock(HANDLE handle, ByteRange range, DWORD flags) {
    OVERLAPPED place = startOf(range);
    return LockFileEx(handle, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, static_cast<DWORD>(range.count),
                      0, &place) != 0;
}

/// In characters, with the closing zero.
constexpr DWORD kLongestPath = 32'768;

} // namespace

std::filesystem::path absolutePath(const std::filesystem::path& file) {
    std::wstring whole(kLongestPath, L'\0');
    const DWORD size = GetFullPathNameW(file.c_str(), kLongestPath, whole.data(), nullptr);
    return size == 0 || size >= kLongestPath ? file : std::filesystem::path(whole.substr(0, size));
}

// SQLite follows no links on Windows.
std::filesystem::path resolvedPath(const std::filesystem::path& file) {
    return absolutePath(file);
}

int openToRead(const std::filesystem::path& file) {
    if (file != "-") {
        return descriptorOf(openShared(file, GENERIC_READ), _O_RDONLY);
    }
    const int descriptor = _dup(0);
    if (descriptor >= 0) {
        _setmode(descriptor, _O_BINARY);
    }
    return descriptor;
}

std::FILE* openToWrite(const std::filesystem::path& file, bool mustBeNew) {
    return streamOf(openShared(file, GENERIC_WRITE, mustBeNew ? CREATE_NEW : CREATE_ALWAYS), "wb");
}

// tmpfile() may use the root of the drive, where only administrators can write.
std::FILE* openTemporaryFile() {
    const auto file =
        std::filesystem::temp_directory_path() / fmt::format("syncscope-{:x}", randomId());
    return streamOf(openShared(file, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                               FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
                    "w+b");
}

void flushToDisk(const std::filesystem::path& file) {
    const OwnedHandle handle = openShared(file, GENERIC_WRITE);
    if (!handle || FlushFileBuffers(handle.get()) == 0) {
        const std::error_code failure = lastSystemError();
        throw Error(utf8Of(file) + ": cannot write: " + failure.message());
    }
}

bool renameIfFree(const std::filesystem::path& from, const std::filesystem::path& to) {
    const std::error_code failure = moveFile(from, to, 0);
    if (failure && !stateOf(to)) {
        throw Error(utf8Of(to) + ": cannot create it: " + failure.message());
    }
    return !failure;
}

std::error_code renameOver(const std::filesystem::path& from, const std::filesystem::path& to) {
    const std::error_code failure = moveFile(from, to, MOVEFILE_REPLACE_EXISTING);
    // Windows says "access is denied" of a target that is open, too.
    const bool isInUse = failure.value() == ERROR_ACCESS_DENIED && openShared(to, GENERIC_WRITE);
    return isInUse ? std::error_code(ERROR_SHARING_VIOLATION, std::system_category()) : failure;
}

std::error_code createFile(const std::filesystem::path& file) {
    return openShared(file, GENERIC_WRITE, CREATE_NEW) ? std::error_code() : lastSystemError();
}

// SQLite uses the system's handles, and not the C library's few descriptors.
std::size_t openFileLimit() {
    return 1 << 24;
}

std::optional<FileState> stateOf(const std::filesystem::path& file) {
    const OwnedHandle handle =
        openShared(file, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return handle ? stateOfHandle(handle.get()) : std::nullopt;
}

FileHandle::FileHandle(const std::filesystem::path& file)
    : handle_(openShared(file, GENERIC_READ).release()) {
    if (handle_ == nullptr) {
        const std::error_code failure = lastSystemError();
        throw Error(utf8Of(file) + ": cannot open it: " + failure.message());
    }
}

FileHandle::~FileHandle() {
    CloseHandle(handle_);
}

void FileHandle::lockShared(ByteRange range) const {
    tryLock(handle_, range, 0);
}

void FileHandle::unlock(ByteRange range) const {
    OVERLAPPED place = startOf(range);
    UnlockFileEx(handle_, 0, static_cast<DWORD>(range.count), 0, &place);
}

// Windows tells of a lock only by refusing another.
bool FileHandle::isLockedByAnother(ByteRange range) const {
    if (!tryLock(handle_, range, LOCKFILE_EXCLUSIVE_LOCK)) {
        return GetLastError() == ERROR_LOCK_VIOLATION;
    }
    unlock(range);
    return false;
}

FileState FileHandle::state() const {
    const auto state = stateOfHandle(handle_);
    if (!state) {
        const std::error_code failure = lastSystemError();
        throw Error("the recording's file is no longer open: " + failure.message());
    }
    return *state;
}

std::optional<std::filesystem::path> FileHandle::currentPath() const {
    std::wstring name(kLongestPath, L'\0');
    const DWORD size = GetFinalPathNameByHandleW(handle_, name.data(), kLongestPath, 0);
    name.resize(size < kLongestPath ? size : 0);
    const std::filesystem::path path(name);
    const auto there = stateOf(path);
    return there && there->identity == state().identity ? std::optional(path) : std::nullopt;
}

} // namespace syncscope::recorder
