#pragma once

#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/timeline.hpp>

#include <algorithm>

namespace syncscope::recorder {

/// A slice in one of a match's files.
struct SliceSource {
    const RecordingFile* file = nullptr;
    const StoredSlice* slice = nullptr;

    [[nodiscard]] const Piece& piece() const { return file->pieces()[slice->piece]; }
};

/// A stretch of one side's clock for which a piece has every record.
struct CoveredSpan {
    Range<Time> time;
    const Piece* piece = nullptr;
    Range<std::uint64_t> orders{}; ///< Of its slices.
};

/// The pieces of one side as one run of slices. It borrows from the files.
struct JoinedSide {
    std::vector<const Piece*> pieces;
    ClientId client = kNoClient; ///< As its pieces state it, or as it learnt it later.
    std::vector<std::filesystem::path> files;
    std::vector<CoveredSpan> stretches;
    std::optional<Time> origin;                 ///< When the side began.
    std::vector<SliceSummary> slices;           ///< Moves into the Side.
    std::vector<SliceSource> sources;           ///< Of all slices, in their order.
    std::vector<std::uint32_t> sourceStarts{0}; ///< Each slice's first, and then their end.

    /// Where a slice's records are: in several places where clips overlap in part.
    [[nodiscard]] std::span<const SliceSource> sourcesOf(std::size_t slice) const {
        return {sources.data() + sourceStarts[slice], sources.data() + sourceStarts[slice + 1]};
    }

    /// Whether it has every record of a moment, which a lead-in has not.
    [[nodiscard]] bool covers(Time time) const {
        return std::ranges::any_of(
            stretches, [&](const CoveredSpan& each) { return each.time.contains(time); });
    }

    /// A slice's records of some kinds, in order and each once.
    [[nodiscard]] RecordLog read(std::size_t slice, RecordSet kinds) const;
};

/// The sides of some files: the server's first, then by client. New summaries borrow from `arena`.
std::vector<JoinedSide> joinSides(const std::vector<RecordingFile>& files, Arena& arena);

} // namespace syncscope::recorder
