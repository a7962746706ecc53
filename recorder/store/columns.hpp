#pragma once

// One slice's batches of one layer, stored by column. A *track* is an entity id with a kind.
//
//     the number of tracks; for each its id, less the id before, and its kind
//     for each batch: 0 if it has the tracks of the batch before; else 1 + its number of rows,
//         then runs of consecutive tracks: the first, less the last run's end; the length less 1
//     the series (series.hpp): flags, mode and age, each for every track; then for each kind,
//         each slot for every track of that kind

#include "store/series.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/rows.hpp>

namespace syncscope::recorder {

struct Batch {
    std::span<const EntityRow> rows;
    std::span<const Value> values;
};

/// The batches must fit the description.
Bytes encodeColumns(std::span<const Batch> batches, const RowReader& layouts, Precision precision);

/// Throws an Error if the bytes are malformed, or the batches would take over `maxBytes`.
std::vector<Batch> decodeColumns(std::span<const std::byte> bytes, std::size_t batchCount,
                                 const RowReader& layouts, Arena& arena, std::size_t maxBytes);

} // namespace syncscope::recorder
