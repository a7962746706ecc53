#include "fleet/collect/disk_space.hpp"

#include "fleet/collect/refusal.hpp"
#include "store/draft_file.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace syncscope::recorder::collect {
namespace {

constexpr std::string_view kIncoming = ".incoming";

int lockFolder(const std::filesystem::path& folder) {
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    const int descriptor = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        throw Error(fmt::format("{}: cannot collect into it: {}", folder.string(),
                                failure ? failure.message() : std::strerror(errno)));
    }
    // A collector that restarts may be a moment ahead of its old process's end.
    for (int attempt = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ++attempt) {
        if (attempt == 200) {
            close(descriptor);
            throw Error(folder.string() + ": another collector is using the folder");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return descriptor;
}

std::uint64_t bytesOfMatches(const std::filesystem::path& folder) {
    std::uint64_t bytes = 0;
    std::error_code gone;
    for (const auto& match : std::filesystem::directory_iterator(folder, gone)) {
        if (match.path().filename() != kIncoming) {
            for (const auto& file : std::filesystem::directory_iterator(match, gone)) {
                bytes += sizeOnDisk(file);
            }
        }
    }
    return bytes;
}

} // namespace

DiskSpace::DiskSpace(const std::filesystem::path& folder, const Limits& limits)
    : folder_(std::filesystem::absolute(folder)), limits_(limits), lock_(lockFolder(folder_)) {
    std::filesystem::remove_all(folder_ / kIncoming);
    std::filesystem::create_directory(folder_ / kIncoming);
    maintain();
}

DiskSpace::~DiskSpace() {
    close(lock_);
}

std::filesystem::path DiskSpace::temporaryName() const {
    std::error_code reportedByTheWrite;
    std::filesystem::create_directories(folder_ / kIncoming, reportedByTheWrite);
    return folder_ / kIncoming / fmt::format(".{:016x}", randomId());
}

std::string DiskSpace::withoutPaths(std::string message) const {
    const std::string folder = (folder_ / "").string();
    const std::string temporary = (folder_ / kIncoming / ".").string();
    constexpr std::size_t kDigits = 16;
    for (std::size_t at = 0; (at = message.find(folder, at)) != std::string::npos;) {
        const bool isUpload = message.compare(at, temporary.size(), temporary) == 0;
        const std::string_view instead = isUpload ? "the upload" : "";
        message.replace(at, isUpload ? temporary.size() + kDigits : folder.size(), instead);
        at += instead.size();
    }
    return message;
}

std::uint64_t DiskSpace::freeBytes() const {
    std::error_code unknown;
    const std::uint64_t bytes = std::filesystem::space(folder_, unknown).available;
    return unknown ? 0 : bytes;
}

void DiskSpace::need(std::uint64_t bytes, bool forPlayer) const {
    if (const auto most = limits_.folderBytes) {
        const std::uint64_t used = std::max<std::int64_t>(stored_, 0) + spooled_;
        if (used + bytes > *most - (forPlayer ? *most / 10 : 0)) {
            throw Refusal(Status::NoRoom, "the collector's folder is at its limit (--max-disk)");
        }
    }
    if (freeBytes() < bytes + limits_.freeBytes * (forPlayer ? 2 : 1)) {
        throw Refusal(Status::NoRoom, "the collector's disk is nearly full (--min-free)");
    }
}

void DiskSpace::maintain() {
    const auto start = std::chrono::steady_clock::now();
    if (!limits_.folderBytes || start < nextCount_) {
        return;
    }
    // What is stored meanwhile may count twice until the next time, and is never missed.
    const std::int64_t before = stored_;
    stored_ += static_cast<std::int64_t>(bytesOfMatches(folder_)) - before;
    const auto end = std::chrono::steady_clock::now();
    nextCount_ = end + std::chrono::seconds(2) + 50 * (end - start);
}

void refuseSize(std::uint64_t mostBytes) {
    throw Refusal(Status::TooLarge,
                  fmt::format("an upload may have {:g} MB, also when it is unpacked",
                              static_cast<double>(mostBytes) / kMegabyte));
}

Spool::Spool(DiskSpace& disk, std::uint64_t mostBytes, bool forPlayer)
    : disk_(disk), mostBytes_(mostBytes), forPlayer_(forPlayer), path_(disk.temporaryName()),
      out_(path_.get(), std::ios::binary) {
    checkStream();
}

Spool::~Spool() {
    disk_.spooled_ -= bytes_;
}

void Spool::checkStream() const {
    if (!out_) {
        throw Error(
            fmt::format("{}: cannot write: {}", path_.get().string(), std::strerror(errno)));
    }
}

void Spool::write(std::string_view bytes) {
    if (bytes_ + bytes.size() > mostBytes_) {
        refuseSize(mostBytes_);
    }
    disk_.need(bytes.size(), forPlayer_);
    bytes_ += bytes.size();
    disk_.spooled_ += bytes.size();
    out_.write(bytes.data(), std::ssize(bytes));
    checkStream();
}

const std::filesystem::path& Spool::finish() {
    out_.close();
    checkStream();
    return path_.get();
}

} // namespace syncscope::recorder::collect
