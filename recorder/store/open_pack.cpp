#include "store/open_pack.hpp"

#include "store/chunk_id.hpp"
#include "store/slice_list.hpp"

#include <utility>

namespace syncscope::recorder {
namespace {

// A longer pack is smaller. But reading any slice decompresses all of its chunk, and the writer
// holds the whole pack in memory.
constexpr std::size_t kFullSideBytes = 600'000;
constexpr std::size_t kFullPackBytes = 6'000'000;
constexpr std::size_t kFullListBytes = 2'000'000;

} // namespace

OpenPack::OpenPack(Database& database)
    : insertList_(database.prepare("INSERT INTO slices VALUES (?, ?)")),
      insertChunk_(database.prepare("INSERT INTO chunks VALUES (?, ?)")),
      deleteLists_(database.prepare("DELETE FROM slices WHERE id >= ?")),
      deleteChunks_(database.prepare("DELETE FROM chunks WHERE id >= ?")) {}

void OpenPack::describe(std::size_t piece, const Description& description) {
    const auto last = checks_.empty() ? nullptr : checks_.rbegin()->second;
    checks_[piece] = last && last->description() == description
                         ? last
                         : std::make_shared<const RecordCheck>(description);
}

bool OpenPack::endsBefore(std::size_t piece, const EncodedSlice& slice) const {
    const auto found = loads_.find(piece);
    const Load side = found == loads_.end() ? Load() : found->second;
    return side.slices == kMaxChunkSlices || side.encodedBytes >= kFullSideBytes ||
           side.recordBytes + slice.recordBytes > kMaxSliceBytes || all_.slices == kMaxPackSlices ||
           all_.encodedBytes >= kFullPackBytes || arena_.bytes() >= kFullListBytes;
}

void OpenPack::add(std::int64_t id, std::size_t piece, const EncodedSlice& slice) {
    listed_.push_back({id, piece, decodeSummary(slice.summary, arena_)});
    encoded_.push_back(slice);
    for (Load* load : {&loads_[piece], &all_}) {
        ++load->slices;
        load->encodedBytes += slice.bytes();
        load->recordBytes += slice.recordBytes;
    }
}

void OpenPack::writeSingly() {
    for (; writtenSingly_ < listed_.size(); ++writtenSingly_) {
        const StoredSlice& slice = listed_[writtenSingly_];
        insertList_.run(slice.id, encodeSliceList({&slice, 1}, Effort::Least));
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            if (const Bytes& chunk = encoded_[writtenSingly_].chunks[kind]; !chunk.empty()) {
                insertChunk_.run(
                    ChunkId{slice.id, slice.piece, static_cast<RecordKind>(kind)}.number(), chunk);
            }
        }
    }
}

void OpenPack::writeJoined(std::size_t piece, RecordKind kind,
                           std::span<const std::size_t> places) {
    const std::int64_t pack = listed_.back().id;
    std::vector<ChunkReader> parts;
    std::vector<std::int64_t> beforePack;
    for (const std::size_t place : places) {
        if (const Bytes& chunk = encoded_[place].chunks[static_cast<int>(kind)]; !chunk.empty()) {
            parts.emplace_back(chunk, kind, *checks_.at(piece));
            beforePack.push_back(pack - listed_[place].id);
        }
    }
    if (!parts.empty()) {
        insertChunk_.run(ChunkId{pack, piece, kind}.number(), ChunkReader::join(parts, beforePack));
    }
}

bool OpenPack::deleteSingles() {
    if (writtenSingly_ > 0) {
        deleteLists_.run(listed_.front().id);
        deleteChunks_.run(ChunkId{listed_.front().id}.number());
    }
    return std::exchange(writtenSingly_, 0) > 0;
}

void OpenPack::close() {
    if (listed_.empty()) {
        return;
    }
    insertList_.run(listed_.back().id, encodeSliceList(listed_, Effort::Most));
    std::map<std::size_t, std::vector<std::size_t>> placesOfPiece;
    for (std::size_t place = 0; place < listed_.size(); ++place) {
        placesOfPiece[listed_[place].piece].push_back(place);
    }
    for (const auto& [piece, places] : placesOfPiece) {
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            writeJoined(piece, static_cast<RecordKind>(kind), places);
        }
    }
    clear();
}

void OpenPack::clear() {
    listed_.clear();
    arena_.clear();
    encoded_.clear();
    writtenSingly_ = 0;
    loads_.clear();
    all_ = {};
}

} // namespace syncscope::recorder
