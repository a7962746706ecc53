#include "store/file_source.hpp"

#include "store/draft_file.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

FileSource::FileSource(std::filesystem::path file, bool salvage)
    : file_(std::move(file)), salvage_(salvage) {
    std::error_code failure;
    const auto status = std::filesystem::status(file_, failure);
    if (!std::filesystem::is_regular_file(status)) {
        throw Error(
            fmt::format("{}: {}", file_.string(),
                        failure ? failure.message() : "a recording must be a regular file"));
    }
    if (sizeOnDisk(file_) == 0) {
        throw Error(file_.string() + ": the file is empty, not a Syncscope recording");
    }
    use([](Connection& /*connection*/) {});
}

void FileSource::connect() {
    Database database = Database::readUntrusted(file_, salvage_);
    database.limitSteps();
    if (database.integer("PRAGMA application_id") != kApplicationId) {
        throw Error(file_.string() + ": this is an SQLite database, but not a Syncscope recording");
    }
    const std::int64_t version = database.integer("PRAGMA user_version");
    if (version < 1 || version > kFormatVersion) {
        throw Error(
            fmt::format("{}: it has format {}, and this version reads up to {}; use a newer "
                        "Syncscope",
                        file_.string(), version, kFormatVersion));
    }
    const std::int64_t firstSide = database.integer("SELECT side_uid FROM pieces WHERE id = 0");
    if (firstSide_ != 0 && firstSide != firstSide_) {
        throw Error(file_.string() + ": another recording has replaced it; open it again");
    }
    if (formatVersion_ == 0) {
        formatVersion_ = static_cast<int>(version);
    }
    firstSide_ = firstSide;
    connection_.emplace(Connection{std::move(database)});
}

void FileSource::use(const std::function<void(Connection&)>& action) {
    const std::scoped_lock lock(mutex_);
    // Opening the log of a writer that has died takes milliseconds, so that connection stays.
    const bool stays = settled_ || !looksLive(file_);
    if (!connection_ || !stays) {
        connection_.reset();
        connect();
    }
    try {
        action(*connection_);
    } catch (...) {
        connection_.reset();
        throw;
    }
    if (!stays) {
        connection_.reset();
    }
}

void FileSource::settle() {
    const std::scoped_lock lock(mutex_);
    settled_ = true;
}

} // namespace syncscope::recorder
