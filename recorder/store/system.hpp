#pragma once

// The recorder's calls to the operating system, beyond the standard library's. Each system has
// two files: system_*.cpp (threads, forks and signals) and system_files_*.cpp. Windows has neither
// forks nor a file size limit, so what guards against those does nothing there.

#include <syncscope/schema/ids.hpp>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string_view>

namespace syncscope::recorder {

Micros unixNow();

/// Unpredictable, and never 0.
std::uint64_t randomId();

// ---- Threads, forks and signals ----

/// Names the calling thread, and leaves all signals to the game's threads.
void becomeBackgroundThread();

/// While it lives, a write by this thread past the process's file size limit fails instead of
/// ending the process.
class FileSizeSignalBlock {
public:
    FileSizeSignalBlock();
    FileSizeSignalBlock(const FileSizeSignalBlock&) = delete;
    FileSizeSignalBlock& operator=(const FileSizeSignalBlock&) = delete;
    ~FileSizeSignalBlock();

private:
    bool wasBlocked_ = false;
};

/// Remembers the process that made it. The child of a fork has copies of its parent's objects but
/// none of its threads, and must neither use nor destroy what those threads own.
class OwningProcess {
public:
    OwningProcess();

    /// Makes no system call.
    [[nodiscard]] bool isThisOne() const {
        return generation_ == currentGeneration.load(std::memory_order_relaxed);
    }

private:
    /// Each child of a fork counts one further than its parent.
    static inline std::atomic<std::uint32_t> currentGeneration = 0;
    std::uint32_t generation_ = currentGeneration;
};

/// While one lives, fork() waits for it for up to a second. The child can then start recorders of
/// its own, as no thread was copied while it held one of SQLite's mutexes. They do not nest.
class ForkBarrier {
public:
    ForkBarrier();
    ForkBarrier(const ForkBarrier&) = delete;
    ForkBarrier& operator=(const ForkBarrier&) = delete;
    ~ForkBarrier();
};

/// For programs, never for a game: from now on Ctrl+C, SIGTERM and SIGHUP remove every
/// TemporaryPath, call `lastWords` and end the process by that signal, whatever it is doing.
/// `lastWords` runs in a signal handler.
void endAtOnceOnInterrupt(void (*lastWords)());

/// For programs: the standard streams pass bytes on unchanged, and a terminal takes them as UTF-8.
void useUtf8Streams();

/// Unbuffered, so a signal handler may call it.
void writeToStandardError(std::string_view text);
bool standardErrorIsTerminal();

/// A file, or a folder of such files, that is removed with this object or at an interrupt.
class TemporaryPath {
public:
    explicit TemporaryPath(std::filesystem::path path);
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;
    ~TemporaryPath();

    [[nodiscard]] const std::filesystem::path& get() const { return path_; }

private:
    const std::filesystem::path path_;
};

// ---- Files ----

#ifdef _WIN32
/// Whether a file that another program has open can be renamed over.
inline constexpr bool kOpenFilesCanBeReplaced = false;
/// SQLite's name for this system's files without locks.
inline constexpr std::string_view kLocklessVfs = "win32-none";
#else
inline constexpr bool kOpenFilesCanBeReplaced = true;
inline constexpr std::string_view kLocklessVfs = "unix-none";
#endif

/// With Microsoft's library, path::string() and its inverse use the code page of the game instead.
std::string utf8Of(const std::filesystem::path& path);
std::filesystem::path pathOfUtf8(std::string_view text);

/// Unlike MinGW's std::filesystem::absolute(), it keeps the server in a path on a network share.
std::filesystem::path absolutePath(const std::filesystem::path& file);

/// The name beside which SQLite keeps a database's log.
std::filesystem::path resolvedPath(const std::filesystem::path& file);

/// These three open in binary mode. They return -1 or null, with `errno` set, if they cannot.
/// "-" is read from standard input, by a descriptor of its own.
int openToRead(const std::filesystem::path& file);
std::FILE* openToWrite(const std::filesystem::path& file, bool mustBeNew);
/// For writing and reading. It is removed when it is closed, or the process ends.
std::FILE* openTemporaryFile();

/// Waits until a file's contents are on the disk.
void flushToDisk(const std::filesystem::path& file);

/// Renames a file, unless `to` exists: then it returns false. Throws an Error on other failures.
bool renameIfFree(const std::filesystem::path& from, const std::filesystem::path& to);

/// Renames a file, replacing `to` if that exists, and returns what kept it from that.
std::error_code renameOver(const std::filesystem::path& from, const std::filesystem::path& to);

/// Creates an empty file that does not exist yet, and returns what kept it from that.
std::error_code createFile(const std::filesystem::path& file);

/// How many files the process may have open at once.
std::size_t openFileLimit();

struct FileState {
    std::pair<std::uint64_t, std::uint64_t> identity; ///< The same under any of the file's names.
    std::uint64_t bytes = 0;                          ///< 0 for anything but a regular file.
    std::chrono::nanoseconds modified{};              ///< Since 1970.
    bool deleted = false;

    friend bool operator==(const FileState&, const FileState&) = default;
};

/// Nothing if there is no such file, or no permission to look.
std::optional<FileState> stateOf(const std::filesystem::path& file);

struct ByteRange {
    std::int64_t first = 0;
    std::int64_t count = 1;
};

/// An open file, whatever becomes of its name. Its locks belong to this object, whereas POSIX takes
/// all of a process's ordinary locks away when any part of it closes the same file. The child of a
/// fork does not get them.
class FileHandle {
public:
    /// Throws an Error.
    explicit FileHandle(const std::filesystem::path& file);
    FileHandle(const FileHandle&) = delete;
    FileHandle& operator=(const FileHandle&) = delete;
    ~FileHandle();

    /// These do nothing on a file system that lacks such locks.
    void lockShared(ByteRange range) const;
    void unlock(ByteRange range) const;
    [[nodiscard]] bool isLockedByAnother(ByteRange range) const;

    /// Throws an Error.
    [[nodiscard]] FileState state() const;
    /// Where the file is now; nothing if the system cannot tell.
    [[nodiscard]] std::optional<std::filesystem::path> currentPath() const;

private:
#ifdef _WIN32
    void* handle_;
#else
    int descriptor_;
#endif
};

} // namespace syncscope::recorder
