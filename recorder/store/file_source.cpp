#include "store/file_source.hpp"

#include "store/chunk.hpp"
#include "store/chunk_id.hpp"
#include "store/draft_file.hpp"
#include "store/idle_pool.hpp"
#include "store/page_scan.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/error.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace syncscope::recorder {
namespace {

// The two pools serve all files, and are never destroyed, so that they outlive every FileSource.

/// A match may have more files than the process may open. With a log each takes three descriptors,
/// so they leave half of them to the program.
auto& idleConnections() {
    static auto* const pool = new IdlePool<std::uintptr_t, FileSource::Connection>(
        std::clamp<std::size_t>(openFileLimit() / 6, 1, 4096));
    return *pool;
}

struct OpenChunk {
    std::int64_t pack = 0;
    std::shared_ptr<const RecordCheck> check; ///< What the reader borrows.
    ChunkReader reader;
};

/// The file, the piece, the kind and the pack.
using ChunkKey = std::tuple<std::uintptr_t, std::size_t, RecordKind, std::int64_t>;

/// The next slice to be read is mostly in a chunk that has just been opened.
auto& idleChunks() {
    static auto* const pool = new IdlePool<ChunkKey, OpenChunk>(24'000'000);
    return *pool;
}

std::uintptr_t poolKeyOf(const FileSource* source) {
    return reinterpret_cast<std::uintptr_t>(source);
}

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
    const std::uintptr_t key = poolKeyOf(this);
    idleConnections().take(key, key);
    while (idleChunks().take({key, 0, {}, 0}, {key, SIZE_MAX, {}, 0})) {
    }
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
    if (salvage_ && version > 1) {
        gatherPacksIfCutShort(file_, database);
    }
    return {std::move(database)};
}

void FileSource::use(const std::function<void(Connection&)>& action) {
    const std::scoped_lock lock(mutex_);
    if (inUse_ != nullptr) {
        action(*inUse_);
        return;
    }
    // Opening the log of a writer that has died takes milliseconds, so that connection stays.
    const bool stays = settled_ || !looksLive(file_);
    std::optional<Connection> connection = idleConnections().take(poolKeyOf(this), poolKeyOf(this));
    if (!connection || !stays) {
        connection.reset();
        connection = connect();
    }
    inUse_ = &*connection;
    try {
        action(*connection);
    } catch (...) {
        inUse_ = nullptr;
        throw;
    }
    inUse_ = nullptr;
    if (stays) {
        idleConnections().put(poolKeyOf(this), std::move(*connection), 1);
    }
}

std::pair<std::int64_t, Bytes> FileSource::fetchChunk(const StoredSlice& slice, RecordKind kind) {
    std::pair<std::int64_t, Bytes> found;
    use([&](Connection& connection) {
        // A live file may have packed the slice since it was listed, so the chunks say where it is.
        if (!connection.chunkQuery) {
            connection.chunkQuery = connection.database.prepare(
                formatVersion_ == 1
                    ? "SELECT id / ?2, data FROM chunks WHERE id = ?1 + ?3"
                    : "SELECT pack, (SELECT data FROM chunks WHERE id = pack * ?2 + ?3)"
                      " FROM (SELECT min(id) / ?2 AS pack FROM chunks WHERE id >= ?1)");
        }
        Statement& query = connection.chunkQuery->with(
            ChunkId{slice.id}.number(formatVersion_), ChunkId::idsOfPack(formatVersion_),
            ChunkId{0, slice.piece, kind}.number(formatVersion_));
        if (query.next()) {
            found = {query.integer(0), {query.blob(1).begin(), query.blob(1).end()}};
        }
        query.reset();
    });
    return found;
}

std::vector<Record> FileSource::read(const StoredSlice& slice, RecordKind kind,
                                     const std::shared_ptr<const RecordCheck>& check, Arena& arena,
                                     std::optional<EntityId> only) {
    const auto keyAt = [&](std::int64_t pack) {
        return ChunkKey{poolKeyOf(this), slice.piece, kind, pack};
    };
    const auto keep = [&](OpenChunk chunk) {
        const ChunkKey key = keyAt(chunk.pack);
        const std::size_t bytes = chunk.reader.bytes();
        idleChunks().put(key, std::move(chunk), bytes + 1000);
    };
    std::optional<OpenChunk> chunk = idleChunks().take(keyAt(slice.id), keyAt(INT64_MAX));
    if (chunk && !chunk->reader.has(chunk->pack - slice.id)) {
        keep(*std::exchange(chunk, std::nullopt));
    }
    const auto [pack, bytes] = chunk ? std::pair(chunk->pack, Bytes()) : fetchChunk(slice, kind);
    try {
        if (!chunk && bytes.empty()) {
            throw Error("its chunk is missing");
        }
        if (!chunk) {
            chunk = OpenChunk{pack, check, ChunkReader(bytes, kind, *check, formatVersion_)};
        }
        std::vector<Record> records = chunk->reader.read(pack - slice.id, arena, only);
        if (records.size() != slice.summary.count(kind)) {
            throw Error("its chunk does not agree with its summary");
        }
        // Whoever reads a chunk's last slice mostly goes on to the next chunk.
        if (pack - slice.id != chunk->reader.slices().back().beforePack) {
            keep(std::move(*chunk));
        }
        return records;
    } catch (const Error& error) {
        // All slices of a pack get the same message, which callers list once.
        const std::string place = formatVersion_ == 1 ? fmt::format("slice {}", slice.id)
                                  : pack == 0
                                      ? fmt::format("side {} at its end", slice.piece)
                                      : fmt::format("side {} in pack {}", slice.piece, pack);
        throw Error(fmt::format("{}: the {} records of {} are damaged: {}{}", utf8Of(file_),
                                nameOf(kind), place, error.what(), salvage_ ? "" : kRecoverAdvice));
    }
}

void FileSource::settle() {
    const std::scoped_lock lock(mutex_);
    settled_ = true;
}

} // namespace syncscope::recorder
