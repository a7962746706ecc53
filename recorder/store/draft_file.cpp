#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <thread>

namespace syncscope::recorder {
namespace {

[[noreturn]] void refuseToOverwrite(const std::filesystem::path& file) {
    throw Error(utf8Of(file) + ": it exists already; choose another name, or ask to overwrite it "
                               "(--force on a command line)");
}

void refuseIfBeingRecorded(const std::filesystem::path& file) {
    // A server that restarts, or has just forked, may be a moment ahead of its old process's end.
    for (int attempt = 0; isBeingRecorded(file); ++attempt) {
        if (attempt == 50) {
            throw Error(utf8Of(file) + ": a running recorder is writing it, so it is not "
                                       "overwritten; choose another name");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

/// SQLite would try again to open the file read-only, and report only that it is not there.
void checkCreatable(const std::filesystem::path& draft, const std::filesystem::path& target) {
    std::error_code failure = createFile(draft);
    if (!failure) {
        std::filesystem::remove(draft, failure);
        return;
    }
    const bool noFolder =
        failure == std::errc::no_such_file_or_directory || failure == std::errc::not_a_directory;
    throw Error(fmt::format("{}: cannot create it: {}", utf8Of(target),
                            noFolder ? "its folder does not exist"
                            : failure == std::errc::permission_denied
                                ? "no permission to write in its folder"
                                : failure.message()));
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
    return stateOf(file).value_or(FileState()).bytes;
}

bool looksLive(const std::filesystem::path& file) {
    const auto since = unixNow() - std::chrono::seconds(10);
    const auto writtenSince = [&](const std::filesystem::path& each) {
        return stateOf(each).value_or(FileState()).modified > since;
    };
    return writtenSince(companionOf(file, "-wal")) || writtenSince(file);
}

bool isBeingRecorded(const std::filesystem::path& file) {
    try {
        return FileHandle(file).isLockedByAnother(kRecordingLock);
    } catch (const Error&) {
        return false;
    }
}

DraftFile::DraftFile(std::filesystem::path target, bool overwrite)
    : target_(std::move(target)),
      draft_(target_.parent_path() / fmt::format(".syncscope-{:016x}.draft", randomId())),
      overwrite_(overwrite) {
    if (target_.empty()) {
        throw UsageError("a recording needs a file name");
    }
    if (std::error_code unknown; std::filesystem::exists(target_, unknown)) {
        if (!std::filesystem::is_regular_file(target_, unknown)) {
            throw Error(utf8Of(target_) + ": it is a folder or a device; give a file name");
        }
        if (!overwrite_) {
            refuseToOverwrite(target_);
        }
        refuseIfBeingRecorded(target_);
    }
    checkCreatable(path(), target_);
}

void DraftFile::publish() {
    flushToDisk(path());
    if (overwrite_) {
        refuseIfBeingRecorded(target_);
    }
    std::error_code failure;
    if (overwrite_ || !std::filesystem::exists(target_, failure)) {
        // SQLite would apply an older database's log to the new one.
        removeCompanions(target_);
    }
    if (!overwrite_) {
        if (!renameIfFree(path(), target_)) {
            refuseToOverwrite(target_);
        }
        return;
    }
    failure = renameOver(path(), target_);
    if (failure) {
        throw Error(utf8Of(target_) + ": cannot replace it: " + failure.message());
    }
}

} // namespace syncscope::recorder
