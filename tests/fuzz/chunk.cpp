// What a recording's blobs hold, behind zstd's checksum. The first byte says which blob it is: a
// chunk of that kind of record, a slice's summary, or a piece's header.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"
#include "store/headers.hpp"
#include "store/slicer.hpp"

namespace syncscope::fuzz {
namespace {

using namespace recorder;

constexpr std::size_t kSummaryBlob = kRecordKinds;
constexpr std::size_t kHeaderBlob = kRecordKinds + 1;

std::string blobSeed(std::size_t which, const Bytes& blob) {
    return static_cast<char>(which) + textOf(decompress(blob, "a seed", kMaxSliceBytes));
}

/// For each side and kind, a chunk of a few records.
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
            }
        }
    }
    return seeds;
}

bool runChunk(std::string_view input) {
    static const RecordCheck check(sampleMatch().description());
    if (input.empty()) {
        return false;
    }
    const std::size_t which = static_cast<unsigned char>(input[0]) % (kHeaderBlob + 1);
    const Bytes blob = compress(bytesOf(input.substr(1)));
    Arena arena;
    if (which == kHeaderBlob) {
        const RecordCheck described(decodePiece(blob).info.description);
    } else if (which == kSummaryBlob) {
        decodeSummary(blob, arena);
    } else {
        // Copying reads all that a record borrows.
        RecordLog copies;
        for (const Record& each : decodeChunk(blob, static_cast<RecordKind>(which), check, arena)) {
            copies.add(each);
        }
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(chunk, chunkSeeds, runChunk)

} // namespace syncscope::fuzz
