#pragma once

// Figures that follow from others.

#include <syncscope/recorder/analysis/bandwidth.hpp>

namespace syncscope::recorder {

/// Nothing if the whole is nothing.
inline std::optional<double> percentOf(double part, double whole) {
    return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

/// One figure of a spread, if there is one.
inline std::optional<double> pick(const std::optional<Spread>& spread, double Spread::* figure) {
    return spread ? std::optional(*spread.*figure) : std::nullopt;
}

inline void addBytes(PartBytes& sum, const PartBytes& more) {
    sum.bytes += more.bytes;
    sum.wholeBytes += more.wholeBytes;
}

/// Ranks parts by their rates, and those without one by their bytes.
inline std::pair<std::uint64_t, std::uint64_t> weightOf(const PartBytes& part) {
    return {part.wholeBytes, part.bytes};
}

/// The sum of each group that has parts in a direction, the heaviest first.
std::vector<PartBytes> groupsOf(std::span<const PartBytes> parts, Direction direction);

} // namespace syncscope::recorder
