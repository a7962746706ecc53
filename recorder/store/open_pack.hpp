#pragma once

#include "store/database.hpp"
#include "store/slicer.hpp"

#include <syncscope/recorder/recording_file.hpp>

#include <map>

namespace syncscope::recorder {

/// The slices at the end of a recording that will become one pack. Until then, those that must
/// survive a crash are in the tables as packs by themselves. Being the last rows, they go again
/// without leaving holes.
class OpenPack {
public:
    explicit OpenPack(Database& database);

    /// Call it before adding a slice of the piece.
    void describe(std::size_t piece, const Description& description);

    /// Whether the pack must be closed before it can take this slice.
    [[nodiscard]] bool endsBefore(std::size_t piece, const EncodedSlice& slice) const;
    /// The slice comes from a Slicer, and its id follows the last one's.
    void add(std::int64_t id, std::size_t piece, const EncodedSlice& slice);
    /// Of the slices as they were given.
    [[nodiscard]] std::size_t bytes() const { return all_.encodedBytes; }

    /// Writes the slices that are not in the tables yet, each by itself.
    void writeSingly();
    /// Deletes those again. Returns whether there were any.
    bool deleteSingles();
    /// After that, writes all slices as one pack, and begins the next.
    void close();
    /// Begins the next pack, and leaves the tables as they are.
    void clear();

private:
    struct Load {
        std::size_t slices = 0;
        std::size_t encodedBytes = 0;
        std::size_t recordBytes = 0;
    };

    void writeJoined(std::size_t piece, RecordKind kind, std::span<const std::size_t> places);

    Statement insertList_;
    Statement insertChunk_;
    Statement deleteLists_;
    Statement deleteChunks_;
    std::map<std::size_t, std::shared_ptr<const RecordCheck>> checks_; ///< By piece.
    std::vector<StoredSlice> listed_;
    Arena arena_; ///< What `listed_` borrows.
    std::vector<EncodedSlice> encoded_;
    std::size_t writtenSingly_ = 0;
    std::map<std::size_t, Load> loads_; ///< By piece.
    Load all_;
};

} // namespace syncscope::recorder
