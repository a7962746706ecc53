#pragma once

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

/// A database that is written under another name, so that it appears whole or not at all.
class DraftFile {
public:
    /// Throws an Error if the target's folder is missing, or if the target exists and is not to be
    /// overwritten.
    DraftFile(std::filesystem::path target, bool overwrite);
    DraftFile(const DraftFile&) = delete;
    DraftFile& operator=(const DraftFile&) = delete;
    /// Removes the draft if it was not published.
    ~DraftFile();

    [[nodiscard]] const std::filesystem::path& path() const { return draft_; }

    /// Gives the draft, which must be closed, the target's name.
    void publish();

private:
    std::filesystem::path target_;
    std::filesystem::path draft_;
    bool overwrite_;
};

} // namespace syncscope::recorder
