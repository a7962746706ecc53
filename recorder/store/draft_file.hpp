#pragma once

#include "store/system.hpp"

#include <filesystem>
#include <string_view>

namespace syncscope::recorder {

/// SQLite's file beside a database, such as "-wal".
std::filesystem::path companionOf(const std::filesystem::path& file, std::string_view suffix);

/// Removes SQLite's files beside a database.
void removeCompanions(const std::filesystem::path& file);

/// 0 for a file that does not exist.
std::uint64_t sizeOnDisk(const std::filesystem::path& file);

/// Whether a database or its log was written to in the last seconds.
bool looksLive(const std::filesystem::path& file);

/// A recorder holds a shared lock on this byte of its file. SQLite's own lock bytes end before it.
inline constexpr ByteRange kRecordingLock{0x4000'0200};

/// Whether a recorder, in this process or another, has the file open.
bool isBeingRecorded(const std::filesystem::path& file);

/// A database that is written under another name, so that it appears whole or not at all.
class DraftFile {
public:
    /// Throws an Error if no file can be made in the target's folder, or if the target exists and
    /// is not to be overwritten or is being recorded. A draft that is not published is removed.
    DraftFile(std::filesystem::path target, bool overwrite);

    [[nodiscard]] const std::filesystem::path& path() const { return draft_.get(); }

    /// Gives the draft, which must be closed, the target's name.
    void publish();

private:
    std::filesystem::path target_;
    TemporaryPath draft_;
    bool overwrite_;
};

} // namespace syncscope::recorder
