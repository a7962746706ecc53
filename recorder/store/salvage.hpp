#pragma once

#include "store/chunk.hpp"
#include "store/file_source.hpp"

namespace syncscope::recorder {

/// The chunks of a pack whose row in `slices` is lost.
class StrandedPack {
public:
    /// The first pack from a slice on. It has no records unless its chunks are sound, and those
    /// before and after them show that none is missing. `lastPack` is that of a finished file, or
    /// else 0.
    static std::optional<StrandedPack>
    find(FileSource& source, std::int64_t slice, std::int64_t lastPack,
         std::span<const std::shared_ptr<const RecordCheck>> checksOfPieces);

    [[nodiscard]] std::int64_t id() const { return id_; }

    struct Slice {
        std::size_t piece = 0;
        RecordLog records; ///< None if the slice is missing or damaged.
    };

    Slice read(std::int64_t slice);

private:
    std::int64_t id_ = 0;
    std::vector<std::pair<std::size_t, ChunkReader>> chunks_; ///< With their pieces.
};

} // namespace syncscope::recorder
