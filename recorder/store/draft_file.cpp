#include "store/draft_file.hpp"

#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

[[noreturn]] void refuseToOverwrite(const std::filesystem::path& file) {
    throw Error(file.string() + ": it exists already; choose another name, or ask to overwrite it "
                                "(--force on a command line)");
}

} // namespace

std::filesystem::path companionOf(const std::filesystem::path& file, std::string_view suffix) {
    return std::filesystem::path(file).concat(suffix);
}

void removeCompanions(const std::filesystem::path& file) {
    std::error_code ignored;
    for (const std::string_view suffix : {"-wal", "-shm", "-journal"}) {
        std::filesystem::remove(companionOf(file, suffix), ignored);
    }
}

std::uint64_t sizeOnDisk(const std::filesystem::path& file) {
    std::error_code missing;
    const std::uint64_t size = std::filesystem::file_size(file, missing);
    return missing ? 0 : size;
}

bool looksLive(const std::filesystem::path& file) {
    const auto since = std::filesystem::file_time_type::clock::now() - std::chrono::seconds(10);
    const auto writtenSince = [&](const std::filesystem::path& each) {
        std::error_code missing;
        return std::filesystem::last_write_time(each, missing) > since && !missing;
    };
    return writtenSince(companionOf(file, "-wal")) || writtenSince(file);
}

DraftFile::DraftFile(std::filesystem::path target, bool overwrite)
    : target_(std::move(target)),
      draft_(target_.parent_path() / fmt::format(".syncscope-{:016x}.draft", randomId())),
      overwrite_(overwrite) {
    std::error_code unknown;
    if (target_.has_parent_path() &&
        !std::filesystem::is_directory(target_.parent_path(), unknown)) {
        throw Error(target_.string() + ": cannot create it: its folder does not exist");
    }
    if (target_.empty()) {
        throw UsageError("a recording needs a file name");
    }
    if (std::filesystem::exists(target_, unknown)) {
        if (!std::filesystem::is_regular_file(target_, unknown)) {
            throw Error(target_.string() + ": it is a folder or a device; give a file name");
        }
        if (!overwrite_) {
            refuseToOverwrite(target_);
        }
    }
}

DraftFile::~DraftFile() {
    std::error_code ignored;
    std::filesystem::remove(draft_, ignored);
}

void DraftFile::publish() {
    flushToDisk(draft_);
    std::error_code failure;
    if (overwrite_ || !std::filesystem::exists(target_, failure)) {
        // SQLite would apply an older database's log to the new one.
        removeCompanions(target_);
    }
    if (!overwrite_) {
        if (!renameIfFree(draft_, target_)) {
            refuseToOverwrite(target_);
        }
        return;
    }
    std::filesystem::rename(draft_, target_, failure);
    if (failure) {
        throw Error(target_.string() + ": cannot replace it: " + failure.message());
    }
}

} // namespace syncscope::recorder
