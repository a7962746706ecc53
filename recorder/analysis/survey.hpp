#pragma once

// Figures over many matches.

#include <syncscope/recorder/analysis/bandwidth.hpp>

namespace syncscope::recorder {

/// Calls `work` with each index below `count`, and a Progress to pass on. The first exception stops
/// the others, and is thrown here.
void onAllCores(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t, const Progress&)>& work);

/// Called on any thread. It passes the Progress on to its long work, which can then be cancelled.
using MatchVisitor = std::function<void(const MatchFiles&, const Match&, const Progress&)>;

/// Opens the matches on all cores. Returns an error message for each file or match that could not
/// be read, sorted. Throws Cancelled.
std::vector<std::string> forEachMatch(const Grouping& grouping, const Progress& progress,
                                      const MatchVisitor& visit);

/// Adds the bytes of each part to the part of the same name and direction.
void addParts(std::vector<PartBytes>& sum, const std::vector<PartBytes>& more);
void addSnapshotBytes(std::optional<SnapshotBytes>& sum, const std::optional<SnapshotBytes>& more);
/// Gives `other` what the snapshots leave of all bytes, those of matches without a split included.
void addTheRest(std::optional<SnapshotBytes>& split, std::uint64_t allBytes);

struct Outliers {
    double median = 0;
    std::vector<std::size_t> indices;
};

/// An outlier is a fifth away from the median, and far outside the others' scatter too. NaNs are
/// left out, and fewer than three values have no outlier.
Outliers findOutliers(const std::vector<double>& values);

} // namespace syncscope::recorder
