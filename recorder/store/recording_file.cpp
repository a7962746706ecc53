#include <syncscope/recorder/recording_file.hpp>

#include "store/file_index.hpp"
#include "store/tables.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

struct RecordingFile::Impl : FileIndex {
    using FileIndex::FileIndex;
};

RecordingFile::RecordingFile(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

RecordingFile RecordingFile::open(const std::filesystem::path& file, OnDamage onDamage) {
    auto impl = std::make_shared<Impl>(file, onDamage);
    impl->load();
    return RecordingFile(impl);
}

RecordingFile RecordingFile::reopened() const {
    if (finished()) {
        return *this;
    }
    auto impl = std::make_shared<Impl>(*impl_);
    impl->load();
    // The first new slice doubled the copy's room, and a follower holds several such copies.
    impl->slices.shrink_to_fit();
    return RecordingFile(impl);
}

const std::filesystem::path& RecordingFile::path() const {
    return impl_->source->path();
}

int RecordingFile::formatVersion() const {
    return impl_->source->formatVersion();
}

const std::vector<Piece>& RecordingFile::pieces() const {
    return impl_->pieces;
}

const std::vector<StoredSlice>& RecordingFile::slices() const {
    return impl_->slices;
}

bool RecordingFile::finished() const {
    return impl_->finished;
}

const std::vector<std::string>& RecordingFile::problems() const {
    return impl_->problems;
}

RecordLog RecordingFile::read(const StoredSlice& slice, RecordSet kinds) const {
    RecordLog log;
    Arena arena;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        if (const auto kind = static_cast<RecordKind>(index); kinds.has(kind)) {
            read(slice, kind, arena, [&](const Record& record) { log.add(record); });
            arena.clear();
        }
        if (log.bytes() > kMaxSliceBytes + kFullSliceBytes) {
            throw Error(
                fmt::format("{}: slice {} is larger than a slice may be", impl_->name(), slice.id));
        }
    }
    log.sortByOrder();
    return log;
}

void RecordingFile::read(const StoredSlice& slice, RecordKind kind, Arena& arena,
                         const std::function<void(const Record&)>& visit) const {
    if (slice.summary.count(kind) == 0) {
        return;
    }
    Bytes chunk;
    impl_->source->use([&](FileSource::Connection& connection) {
        if (!connection.chunkQuery) {
            connection.chunkQuery =
                connection.database.prepare("SELECT data FROM chunks WHERE id = ?");
        }
        Statement& query = connection.chunkQuery->with(chunkId(slice.id, kind));
        if (query.next()) {
            chunk.assign(query.blob(0).begin(), query.blob(0).end());
        }
        query.reset();
    });
    std::vector<Record> records;
    try {
        if (chunk.empty()) {
            throw Error("its chunk is missing");
        }
        records = decodeChunk(chunk, kind, *impl_->checks[slice.piece], arena);
        if (records.size() != slice.summary.count(kind)) {
            throw Error("its chunk does not agree with its summary");
        }
    } catch (const Error& error) {
        throw Error(fmt::format("{}: the {} records of slice {} are damaged: {}{}", impl_->name(),
                                nameOf(kind), slice.id, error.what(), impl_->advice()));
    }
    std::ranges::for_each(records, visit);
}

} // namespace syncscope::recorder
