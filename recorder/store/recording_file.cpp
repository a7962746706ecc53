#include <syncscope/recorder/recording_file.hpp>

#include "store/chunk.hpp"
#include "store/file_index.hpp"

#include <syncscope/schema/error.hpp>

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
    read(slice, kind, std::nullopt, arena, visit);
}

void RecordingFile::read(const StoredSlice& slice, RecordKind kind, std::optional<EntityId> only,
                         Arena& arena, const std::function<void(const Record&)>& visit) const {
    if (slice.summary.count(kind) > 0) {
        std::ranges::for_each(
            impl_->source->read(slice, kind, impl_->checks[slice.piece], arena, only), visit);
    }
}

} // namespace syncscope::recorder
