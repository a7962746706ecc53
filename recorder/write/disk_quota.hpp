#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <mutex>

namespace syncscope::recorder {

/// The bytes that a folder's recordings may take together. Any thread may use it.
class DiskQuota {
public:
    DiskQuota(std::filesystem::path folder, std::uint64_t quotaBytes, bool deleteOldest);

    /// Lets a file that is being written take `bytes` in all, or throws an Error.
    void claim(const std::filesystem::path& file, std::uint64_t bytes);

    /// The file is no longer being written: from now on its size on the disk counts.
    void release(const std::filesystem::path& file);

private:
    void survey();
    void deleteOldest(std::uint64_t room);

    const std::filesystem::path folder_;
    const std::uint64_t quotaBytes_;
    const bool deleteOldest_;

    std::mutex mutex_;
    std::map<std::filesystem::path, std::uint64_t> claims_;
    /// The other recordings and their sizes, oldest first, at the last survey.
    std::multimap<std::filesystem::file_time_type, std::pair<std::filesystem::path, std::uint64_t>>
        idle_;
    std::uint64_t idleBytes_ = 0;
    std::chrono::steady_clock::time_point nextSurvey_;
};

} // namespace syncscope::recorder
