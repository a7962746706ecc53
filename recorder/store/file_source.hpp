#pragma once

#include "store/compress.hpp"
#include "store/database.hpp"
#include "store/record_check.hpp"

#include <syncscope/recorder/recording_file.hpp>

#include <functional>
#include <mutex>

namespace syncscope::recorder {

/// The way to a recording's tables, for any thread. While the file is being written, it connects
/// for each use: a connection that stayed would keep the writer from finishing it as one file.
/// Otherwise its connection stays for as long as it is among those that the process used last.
class FileSource {
public:
    struct Connection {
        Database database;
        std::optional<Statement> chunkQuery;
    };

    /// Throws an Error unless the file is a recording of a format that this version reads.
    FileSource(std::filesystem::path file, bool salvage);
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;
    ~FileSource();

    [[nodiscard]] const std::filesystem::path& path() const { return file_; }
    [[nodiscard]] int formatVersion() const { return formatVersion_; }

    /// Keep `action` short: the writer's checkpoints wait for it. Uses within it share its
    /// connection.
    void use(const std::function<void(Connection&)>& action);

    /// A slice's records of a kind that it has, in order; they borrow from `arena`. With `only`,
    /// batches have just that entity's rows. Throws an Error if they are damaged.
    std::vector<Record> read(const StoredSlice& slice, RecordKind kind,
                             const std::shared_ptr<const RecordCheck>& check, Arena& arena,
                             std::optional<EntityId> only = {});

    /// The file will not change again, so a connection may stay.
    void settle();

private:
    Connection connect();
    /// The id of the slice's pack, and the chunk; that is empty if it is missing.
    std::pair<std::int64_t, Bytes> fetchChunk(const StoredSlice& slice, RecordKind kind);

    const std::filesystem::path file_;
    const bool salvage_;
    int formatVersion_ = 0;

    std::recursive_mutex mutex_;
    Connection* inUse_ = nullptr;
    bool settled_ = false;
    std::int64_t firstSide_ = 0; ///< Tells this recording from one that has replaced it.
};

} // namespace syncscope::recorder
