#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Pieces of one side that overlap, so that they can be written as one.
struct OverlappingPieces {
    struct Member {
        const RecordingFile* file = nullptr;
        const StoredSlice* slice = nullptr;
        Micros shift{}; ///< That of its piece.
    };

    Piece piece;
    Range<Time> time; ///< Without its lead-in, on the side's EvenClock.
    Micros shift{};   ///< How far the stored times are ahead of that at its start.
    /// Piece after piece. Where they overlap, a record whose order has been passed is a repeat.
    std::vector<Member> slices{};
};

/// They borrow from the match.
std::vector<OverlappingPieces> pieceRunsOf(const Match& match, const Side& side);

/// Whether some records are stored twice. A match counts them once, but a file's views do not.
bool hasOverlappingPieces(const Match& match);

/// Rewrites a finished file that has such pieces as `merge` would, and returns whether it did.
bool joinOverlappingPieces(const std::filesystem::path& file);

} // namespace syncscope::recorder
