// What a recording's blobs hold, behind zstd's checksum. The first byte says which blob it is: a
// chunk of that kind of record, a list of slices, or a piece's header. Its top bit means format 1.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"
#include "store/headers.hpp"
#include "store/slice_list.hpp"
#include "store/slicer.hpp"
#include "support/files.hpp"

namespace syncscope::fuzz {
namespace {

using namespace recorder;

constexpr std::size_t kSummaryBlob = kRecordKinds;
constexpr std::size_t kHeaderBlob = kRecordKinds + 1;
constexpr std::size_t kFormat1Bit = 128;

std::string blobSeed(std::size_t which, const Bytes& blob) {
    return static_cast<char>(which) + textOf(decompress(blob, "a seed", kMaxSliceBytes));
}

std::filesystem::path releasedMatch() {
    return test::sourceFile("tests/release/0.1.0/recordings/match.syncdb");
}

void addFormat1Seeds(std::vector<std::string>& seeds) {
    Database released = Database::readUntrusted(releasedMatch());
    Statement rows =
        released.prepare("SELECT id % 32, data, min(length(data)) FROM chunks GROUP BY 1"
                         " UNION ALL SELECT ?, summary, 0 FROM slices WHERE id = 1");
    for (rows.with(std::int64_t{kSummaryBlob}); rows.next();) {
        seeds.push_back(
            blobSeed(kFormat1Bit + rows.integer(0), {rows.blob(1).begin(), rows.blob(1).end()}));
    }
}

/// For each side and kind, a chunk of a few records, and a pack that has it twice.
std::vector<std::string> chunkSeeds() {
    const Match& match = sampleMatch();
    std::vector<std::string> seeds{
        blobSeed(kHeaderBlob, encodePiece(match.files().front().pieces().front()))};
    for (const Side& side : match.sides()) {
        Slicer slicer(side.info);
        std::array<int, kRecordKinds> taken{};
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            const RecordLog log = match.read(side.id, slice);
            for (const Record& record : log.records()) {
                if (++taken[static_cast<std::size_t>(kindOf(record))] <= 6) {
                    slicer.add(record);
                }
            }
        }
        const EncodedSlice encoded = slicer.encode();
        seeds.push_back(blobSeed(kSummaryBlob, encoded.summary));
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            if (!encoded.chunks[kind].empty()) {
                seeds.push_back(blobSeed(kind, encoded.chunks[kind]));
                std::vector<ChunkReader> parts;
                parts.emplace_back(encoded.chunks[kind], static_cast<RecordKind>(kind),
                                   slicer.check());
                parts.emplace_back(encoded.chunks[kind], static_cast<RecordKind>(kind),
                                   slicer.check());
                seeds.push_back(
                    blobSeed(kind, ChunkReader::join(parts, std::array<std::int64_t, 2>{3, 0})));
            }
        }
    }
    addFormat1Seeds(seeds);
    return seeds;
}

bool runChunk(std::string_view input) {
    static const RecordCheck check(sampleMatch().description());
    static const RecordCheck releasedCheck(Match::open(releasedMatch()).description());
    if (input.empty()) {
        return false;
    }
    const std::size_t first = static_cast<unsigned char>(input[0]);
    const std::size_t which = first % kFormat1Bit % (kHeaderBlob + 1);
    const int format = first >= kFormat1Bit ? 1 : kFormatVersion;
    const Bytes blob = compress(bytesOf(input.substr(1)));
    Arena arena;
    if (which == kHeaderBlob) {
        const RecordCheck described(decodePiece(blob).info.description);
    } else if (which == kSummaryBlob) {
        (void)PackRow{1, blob, format}.slices(arena);
    } else {
        // Copying reads all that a record borrows.
        ChunkReader chunk(blob, static_cast<RecordKind>(which), format == 1 ? releasedCheck : check,
                          format);
        for (const std::int64_t slice :
             {chunk.slices().back().beforePack, chunk.slices().front().beforePack}) {
            RecordLog copies;
            for (const Record& each : chunk.read(slice, arena)) {
                copies.add(each);
            }
            chunk.read(slice, arena, EntityId{1});
        }
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(chunk, chunkSeeds, runChunk)

} // namespace syncscope::fuzz
