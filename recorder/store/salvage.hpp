#pragma once

// Slices whose row in `slices` is lost, as when a file is cut short, though their chunks remain.

#include "store/file_source.hpp"
#include "store/slicer.hpp"

namespace syncscope::recorder {

struct StrandedSlice {
    std::size_t piece = 0;
    EncodedSlice chunks; ///< It has no summary.
};

/// A slice's chunks, if the neighbouring chunks show that none of them is missing. The last slice
/// of a finished file has no neighbour after it.
std::optional<StrandedSlice> findStranded(FileSource& source, std::int64_t id, bool isLast);

} // namespace syncscope::recorder
