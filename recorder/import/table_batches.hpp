#pragma once

// Puts the rows of tables in order, and gathers them into batches with a tick and a time each.

#include "import/state_cells.hpp"

namespace syncscope::recorder {

struct TableBatch {
    Moment moment;
    std::span<RowKey> rows; ///< By entity.
};

/// One layer of one side.
struct BatchSeries {
    std::vector<TableBatch> batches;
    bool hasTicks = false; ///< Otherwise its ticks are made from its times, or the reverse.
    bool hasTimes = false;
};

struct TableBatches {
    std::vector<BatchSeries> series; ///< The server's first, then by client.
    double tickRate = 0;
};

/// Sorts the keys of `cells`, which the result borrows, and adds to its notes. Throws an Error that
/// names the line.
TableBatches batchesOf(StateCells& cells, std::span<StateTable* const> tables,
                       std::optional<double> tickRate);

} // namespace syncscope::recorder
