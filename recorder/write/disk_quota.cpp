#include "write/disk_quota.hpp"

#include "store/draft_file.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

DiskQuota::DiskQuota(std::filesystem::path folder, std::uint64_t quotaBytes, bool deleteOldest)
    : folder_(std::move(folder)), quotaBytes_(quotaBytes), deleteOldest_(deleteOldest) {}

void DiskQuota::claim(const std::filesystem::path& file, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t claimed = bytes;
    for (const auto& [other, otherBytes] : claims_) {
        claimed += other == file ? 0 : otherBytes;
    }
    if (claimed + idleBytes_ > quotaBytes_ || std::chrono::steady_clock::now() >= nextSurvey_) {
        survey();
    }
    // Nothing is deleted for a claim that would fail all the same.
    if (deleteOldest_ && claimed <= quotaBytes_) {
        deleteOldest(quotaBytes_ - claimed);
    }
    if (claimed + idleBytes_ > quotaBytes_) {
        throw Error(
            fmt::format("{}: the folder's quota of {} bytes is used up; move recordings out "
                        "of it, or raise the quota",
                        utf8Of(file), quotaBytes_));
    }
    claims_[file] = bytes;
}

void DiskQuota::release(const std::filesystem::path& file) {
    const std::scoped_lock lock(mutex_);
    claims_.erase(file);
    nextSurvey_ = {};
}

void DiskQuota::survey() {
    idle_.clear();
    idleBytes_ = 0;
    std::error_code gone;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, gone)) {
        const std::filesystem::path& file = entry.path();
        if (file.extension() == kExtension && !claims_.contains(file)) {
            const std::uint64_t bytes = sizeOnDisk(file) + sizeOnDisk(companionOf(file, "-wal"));
            idle_.emplace(entry.last_write_time(gone), std::pair(file, bytes));
            idleBytes_ += bytes;
        }
    }
    nextSurvey_ = std::chrono::steady_clock::now() + std::chrono::seconds(10);
}

void DiskQuota::deleteOldest(std::uint64_t room) {
    for (auto each = idle_.begin(); each != idle_.end() && idleBytes_ > room;) {
        const auto& [file, bytes] = each->second;
        std::error_code failure;
        const bool inUse = std::filesystem::exists(companionOf(file, "-wal"), failure) &&
                           (looksLive(file) || isBeingRecorded(file));
        if (inUse || !std::filesystem::remove(file, failure)) {
            ++each;
            continue;
        }
        removeCompanions(file);
        idleBytes_ -= bytes;
        each = idle_.erase(each);
    }
}

} // namespace syncscope::recorder
