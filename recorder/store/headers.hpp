#pragma once

// What a file says about each of its pieces: the Match message of recording.capnp.

#include "store/compress.hpp"

#include <syncscope/recorder/slice.hpp>

namespace syncscope::recorder {

/// Throws an Error that says what a piece lacks.
void checkPiece(const Piece& piece);

Bytes encodePiece(const Piece& piece);
/// Throws an Error if the message is malformed.
Piece decodePiece(std::span<const std::byte> bytes);

} // namespace syncscope::recorder
