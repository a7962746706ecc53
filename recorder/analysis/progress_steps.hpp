#pragma once

#include <syncscope/recorder/analysis/progress.hpp>

#include <cstddef>

namespace syncscope::recorder {

/// Reports a share done, and throws Cancelled if the work is no longer wanted.
inline void advance(const Progress& progress, double share) {
    if (progress && !progress(share)) {
        throw Cancelled();
    }
}

inline void advance(const Progress& progress, std::size_t done, std::size_t all) {
    advance(progress, all == 0 ? 0 : static_cast<double>(done) / static_cast<double>(all));
}

/// The progress of a stage that takes the whole from `from` to `to`.
inline Progress stageOf(const Progress& whole, double from, double to) {
    return [whole, from, to](double share) { return !whole || whole(from + share * (to - from)); };
}

} // namespace syncscope::recorder
