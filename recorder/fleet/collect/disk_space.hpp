#pragma once

#include "fleet/collect/limits.hpp"
#include "store/system.hpp"

#include <atomic>
#include <fstream>

namespace syncscope::recorder::collect {

/// The collector's folder, and the room that is left in it. Any thread may use it.
class DiskSpace {
public:
    /// Makes the folder, takes it for this process, and removes what an earlier one was receiving.
    /// Throws an Error if it cannot.
    DiskSpace(const std::filesystem::path& folder, const Limits& limits);
    DiskSpace(const DiskSpace&) = delete;
    DiskSpace& operator=(const DiskSpace&) = delete;
    ~DiskSpace();

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    /// A name that is free, on the same file system, for a file that no reader sees.
    [[nodiscard]] std::filesystem::path temporaryName() const;
    /// A message for a sender, whose business it is not where files are.
    [[nodiscard]] std::string withoutPaths(std::string message) const;

    /// Throws a Refusal unless so many more bytes fit. Players must leave the last of the room to
    /// the full token.
    void need(std::uint64_t bytes, bool forPlayer) const;
    [[nodiscard]] std::uint64_t freeBytes() const;

    /// The matches' files have grown, or shrunk.
    void stored(std::int64_t bytes) { stored_ += bytes; }
    /// Counts the folder again from time to time, as others may delete matches. From one thread.
    void maintain();

private:
    friend class Spool;

    const std::filesystem::path folder_;
    const Limits limits_;
    int lock_ = -1;
    std::atomic<std::int64_t> stored_ = 0;
    std::atomic<std::uint64_t> spooled_ = 0;
    std::chrono::steady_clock::time_point nextCount_;
};

/// A temporary file that counts against the room.
class Spool {
public:
    Spool(DiskSpace& disk, std::uint64_t mostBytes, bool forPlayer);
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;
    ~Spool();

    /// Throws a Refusal past `mostBytes` or the room.
    void write(std::string_view bytes);
    /// The file, with all that was written.
    const std::filesystem::path& finish();
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

private:
    void checkStream() const;

    DiskSpace& disk_;
    const std::uint64_t mostBytes_;
    const bool forPlayer_;
    const TemporaryPath path_;
    std::ofstream out_;
    std::uint64_t bytes_ = 0;
};

[[noreturn]] void refuseSize(std::uint64_t mostBytes);

} // namespace syncscope::recorder::collect
