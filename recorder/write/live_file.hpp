#pragma once

#include "store/tables.hpp"
#include "write/disk_quota.hpp"
#include "write/file_guard.hpp"
#include "write/shared_status.hpp"

namespace syncscope::recorder {

/// A recording that grows while others read it, and that a crash at any moment leaves readable.
/// Whole slices go into transactions in SQLite's write-ahead log. One thread uses it at a time.
///
/// It follows a file that is moved, and makes a new log for one that is deleted. Once the file
/// itself is deleted or overwritten, every write throws an Error that says so.
class LiveFile {
public:
    /// Throws an Error, and leaves no file, if it cannot create it. `quota` may be null.
    LiveFile(std::filesystem::path file, bool overwrite, std::shared_ptr<DiskQuota> quota,
             SharedStatus& status);
    LiveFile(const LiveFile&) = delete;
    LiveFile& operator=(const LiveFile&) = delete;
    ~LiveFile();

    /// Pieces are numbered from 0. One reaches the file with the next commit.
    void addPiece(Piece piece);

    /// Writes a slice. If this or commit() throws, all slices since the last commit are lost.
    void write(std::size_t piece, const Slicer& slicer);
    void commit();

    /// Whether one is due by then. Slices wait a moment for others, as a commit writes a page of
    /// every table.
    [[nodiscard]] bool isCommitDue(std::chrono::steady_clock::time_point by) const;

    /// Moves the log into the file when that is due, so that a copy of the file alone is recent,
    /// and looks for what others have done to the file.
    void maintain();

    /// Writes the end marker, with `ended` for the pieces, and leaves one file with no log.
    void finish(const std::vector<bool>& ended);

    [[nodiscard]] std::uint64_t bytes() const;

private:
    void connect();
    void disconnect();
    /// These two throw an Error if the recording is lost. Not during a transaction.
    void checkFile();
    void checkContents(bool everyPage);
    [[noreturn]] void giveUp(std::string_view whatHappened);
    [[nodiscard]] std::uint64_t logBytes() const;
    void claimRoom(std::uint64_t growth);
    /// Runs `action` in the open transaction or a new one, and rolls that back if it throws.
    void transact(const std::function<void()>& action);
    void rollBack();
    void checkpoint();
    /// Returns whether all that is committed is now in the file itself.
    bool emptyLog();
    void closeLastPack();
    bool leaveLogMode();
    void replaceWithCopy();
    void close();

    const std::filesystem::path name_; ///< As the game gave it, for messages and the quota.
    std::shared_ptr<DiskQuota> quota_;
    SharedStatus& status_;
    std::optional<FileGuard> guard_; ///< Nothing once the file is finished or lost.
    std::string lost_;               ///< Why, if it is lost.
    std::uint64_t finishedBytes_ = 0;
    std::optional<Database> database_;
    std::optional<Tables> tables_;
    std::vector<Piece> pieces_;
    struct Progress {
        std::size_t pieces = 0;
        std::int64_t slices = 0;
    } written_, committed_;
    std::optional<std::chrono::steady_clock::time_point> commitDue_; ///< While in a transaction.
    bool logged_ = false;                  ///< The log holds something that the file does not.
    std::uint64_t blockedCheckpoints_ = 0; ///< In a row. Each puts the next off further.
    std::chrono::steady_clock::time_point nextCheckpoint_;
    std::chrono::steady_clock::time_point nextCheck_;
};

} // namespace syncscope::recorder
