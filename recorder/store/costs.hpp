#pragma once

// The costs of one slice's packets, which would take twice the room as Cap'n Proto lists. A *key*
// is a part with its index and field. There are two sections:
//
//     the number of keys, and each one's part, index and field; then for each packet the number of
//         its costs, and each one's key, less the one before (zigzagged)
//     for each key, its amounts in order: 1 + the eighths of a bit, or 0 and a float's 32 bits

#include "store/varint.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/records.hpp>

#include <array>

namespace syncscope::recorder {

std::array<Bytes, 2> encodeCosts(std::span<const std::span<const Cost>> packets);

/// Throws an Error if the sections are malformed, or the costs would take over `maxBytes`.
std::vector<std::span<const Cost>> readCosts(VarintReader head, VarintReader body,
                                             std::size_t packets, Arena& arena,
                                             std::size_t maxBytes);

} // namespace syncscope::recorder
