#pragma once

// Figures under the names that JSON, CSV and budgets share.

#include "analysis/traffic_shares.hpp"

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

struct Figure {
    std::string name;
    std::optional<double> value; ///< Nothing where the recording cannot tell.
};

using Figures = std::vector<Figure>;

Figures figuresOf(const Traffic& traffic);
Figures figuresOf(const Report& report, const PartBytes& part);

std::array<std::pair<std::string, double Stalls::*>, 4> stallFigures(Direction direction);
Figures figuresOf(const Quality& quality);
Figures figuresOf(const Report& report, const Saving& saving);
Figures figuresOf(const PartChange& change);
Figures figuresOf(const SnapshotBytes& all, const SnapshotBytes& whole);
Figures figuresOf(const LimitCheck& check);
Figures figuresOf(const WorstSecond& worst);

inline PartBytes bytesSavedBy(const Saving& saving) {
    return {.direction = saving.direction, .bytes = saving.bytes, .wholeBytes = saving.wholeBytes};
}

/// Null if there is no figure of that name.
const Figure* findFigure(const Figures& figures, std::string_view name);

/// Nothing if there was nothing before.
std::optional<double> growthPercent(double before, double after);

/// "ip_and_udp"
std::string groupKey(PartGroup group);

constexpr double megabytesPerHour(double bytesPerSecond) {
    return bytesPerSecond * 3600 / 1e6;
}

} // namespace syncscope::recorder
