#pragma once

// The messages of recording.capnp: what a file says about its pieces and slices.

#include "store/compress.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/arena.hpp>

namespace syncscope::recorder {

/// Throws an Error that says what a piece lacks.
void checkPiece(const Piece& piece);

Bytes encodePiece(const Piece& piece);
/// Throws an Error if the message is malformed.
Piece decodePiece(std::span<const std::byte> bytes);

Bytes encodeSummary(const SliceSummary& summary);
/// The result borrows from `arena`. Throws an Error if the message is malformed.
SliceSummary decodeSummary(std::span<const std::byte> bytes, Arena& arena);

} // namespace syncscope::recorder
