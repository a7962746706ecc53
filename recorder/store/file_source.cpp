#include "store/file_source.hpp"

#include "store/draft_file.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace syncscope::recorder {
namespace {

/// The connections that are not in use, of all files. A match may have more files than the process
/// may open, so the one that has waited longest is closed.
class IdleConnections {
public:
    using Connection = FileSource::Connection;

    /// Never destroyed, so that it outlives every FileSource.
    static IdleConnections& ofProcess() {
        static auto* const all = new IdleConnections;
        return *all;
    }

    std::optional<Connection> take(const FileSource* source) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find(entries_, source, &Entry::source);
        if (found == entries_.end()) {
            return std::nullopt;
        }
        Connection connection = std::move(found->connection);
        entries_.erase(found);
        return connection;
    }

    void put(const FileSource* source, Connection connection) {
        const std::scoped_lock lock(mutex_);
        entries_.push_front({source, std::move(connection)});
        if (entries_.size() > most_) {
            entries_.pop_back();
        }
    }

private:
    struct Entry {
        const FileSource* source = nullptr;
        Connection connection;
    };

    /// With a log each takes three descriptors, so they leave half of them to the program.
    const std::size_t most_ = std::clamp<std::size_t>(openFileLimit() / 6, 1, 4096);
    std::mutex mutex_;
    std::list<Entry> entries_; ///< The latest used is first.
};

} // namespace

FileSource::FileSource(std::filesystem::path file, bool salvage)
    : file_(std::move(file)), salvage_(salvage) {
    std::error_code failure;
    const auto status = std::filesystem::status(file_, failure);
    if (!std::filesystem::is_regular_file(status)) {
        throw Error(
            fmt::format("{}: {}", utf8Of(file_),
                        failure ? failure.message() : "a recording must be a regular file"));
    }
    if (sizeOnDisk(file_) == 0) {
        throw Error(utf8Of(file_) + ": the file is empty, not a Syncscope recording");
    }
    try {
        use([](Connection& /*connection*/) {});
    } catch (const Error&) {
        if (utf8Of(file_.filename()).starts_with("._")) {
            throw Error(utf8Of(file_) + ": this is metadata that macOS adds when it copies a "
                                        "file, not a Syncscope recording; delete it");
        }
        throw;
    }
}

FileSource::~FileSource() {
    IdleConnections::ofProcess().take(this);
}

FileSource::Connection FileSource::connect() {
    Database database = Database::readUntrusted(file_, salvage_);
    database.limitSteps();
    if (database.integer("PRAGMA application_id") != kApplicationId) {
        throw Error(utf8Of(file_) + ": this is an SQLite database, but not a Syncscope recording");
    }
    const std::int64_t version = database.integer("PRAGMA user_version");
    if (version < 1 || version > kFormatVersion) {
        throw Error(
            fmt::format("{}: it has format {}, and this version reads up to {}; use a newer "
                        "Syncscope",
                        utf8Of(file_), version, kFormatVersion));
    }
    const std::int64_t firstSide = database.integer("SELECT side_uid FROM pieces WHERE id = 0");
    if (firstSide_ != 0 && firstSide != firstSide_) {
        throw Error(utf8Of(file_) + ": another recording has replaced it; open it again");
    }
    if (formatVersion_ == 0) {
        formatVersion_ = static_cast<int>(version);
    }
    firstSide_ = firstSide;
    return {std::move(database)};
}

void FileSource::use(const std::function<void(Connection&)>& action) {
    const std::scoped_lock lock(mutex_);
    // Opening the log of a writer that has died takes milliseconds, so that connection stays.
    const bool stays = settled_ || !looksLive(file_);
    std::optional<Connection> connection = IdleConnections::ofProcess().take(this);
    if (!connection || !stays) {
        connection.reset();
        connection = connect();
    }
    action(*connection);
    if (stays) {
        IdleConnections::ofProcess().put(this, std::move(*connection));
    }
}

void FileSource::settle() {
    const std::scoped_lock lock(mutex_);
    settled_ = true;
}

} // namespace syncscope::recorder
