#pragma once

#include "store/tables.hpp"
#include "write/disk_quota.hpp"

namespace syncscope::recorder {

/// A recording that grows while others read it, and that a crash at any moment leaves readable.
/// Each slice is one transaction in SQLite's write-ahead log. One thread uses it at a time.
class LiveFile {
public:
    /// Throws an Error, and leaves no file, if it cannot create it. `quota` may be null.
    LiveFile(std::filesystem::path file, bool overwrite, std::shared_ptr<DiskQuota> quota);
    LiveFile(const LiveFile&) = delete;
    LiveFile& operator=(const LiveFile&) = delete;
    ~LiveFile();

    /// Returns its number. It reaches the file with the next write, or with maintain().
    std::size_t addPiece(Piece piece);

    /// Writes all of a slice, or throws and writes none of it.
    void write(std::size_t piece, const Slicer& slicer);

    /// Moves the log into the file when that is due, so that a copy of the file alone is recent.
    void maintain();

    /// Writes the end marker, with `ended` for the pieces, and leaves one file with no log.
    void finish(const std::vector<bool>& ended);

    [[nodiscard]] std::uint64_t bytes() const;

private:
    void transact(const std::function<void()>& action);
    void checkpoint();
    bool leaveLogMode();
    void replaceWithCopy();
    void close();

    std::filesystem::path file_;
    std::shared_ptr<DiskQuota> quota_;
    std::optional<Database> database_;
    std::optional<Tables> tables_;
    std::vector<Piece> pieces_;
    std::size_t piecesWritten_ = 0;
    std::int64_t slices_ = 0;
    bool logged_ = false;                  ///< The log holds something that the file does not.
    std::uint64_t blockedCheckpoints_ = 0; ///< In a row. Each puts the next off further.
    std::chrono::steady_clock::time_point nextCheckpoint_;
};

} // namespace syncscope::recorder
