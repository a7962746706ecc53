#pragma once

#include "store/system.hpp"

#include <functional>

namespace syncscope::recorder {

/// Protects a live recording from other programs, and notices what it cannot prevent.
///
/// It doubles the two locks by which SQLite knows that a database and its log are in use. SQLite's
/// own are gone as soon as the game opens and closes the file, as a crash reporter does, and the
/// next program to read the recording would then delete the log from under the writer.
class FileGuard {
public:
    enum class Change : std::uint8_t {
        None,
        Deleted,
        Replaced,   ///< Another file has its name, and it has none that is known.
        Moved,      ///< See path().
        LogDeleted, ///< Or replaced: readers no longer see what is written.
        Written,    ///< By someone else, who may have done no harm.
    };

    enum class Writes : std::uint8_t { LogIfAny, FileAndLog };

    /// Takes the database under its present name; `file` is the one that it is about to get.
    FileGuard(const std::filesystem::path& draft, std::filesystem::path file);

    [[nodiscard]] const std::filesystem::path& path() const { return file_; }

    /// Call it when SQLite has opened the log.
    void guardLog();
    /// Removes the log and its index, unless other files have taken their names.
    void removeLog();

    /// Runs a write of ours, which check() then does not take for another's.
    void ownWrite(Writes writes, const std::function<void()>& write);

    /// Reports Written once for each change, and the rest for as long as they hold.
    [[nodiscard]] Change check();

    /// Lets SQLite take the file for itself, as it does to leave WAL mode.
    void releaseToSqlite();
    /// Lets the file be overwritten.
    void endRecording();

private:
    struct Log {
        std::filesystem::path database; ///< The name under which SQLite opened it.
        FileState wal;
        FileState index;
    };

    [[nodiscard]] bool wasWritten() const;
    void expectPresentState(Writes writes);

    std::filesystem::path file_;
    FileHandle database_;
    std::optional<FileHandle> index_;
    std::optional<Log> log_;
    FileState expected_;
    bool written_ = false;
};

} // namespace syncscope::recorder
