#pragma once

// What was played in each build.

#include "fleet/triage/index_file.hpp"

#include <array>

namespace syncscope::recorder::triage {

struct Exposure {
    std::int64_t matches = 0;
    double playerHours = 0;
};

struct BuildTotals {
    BuildQuality quality;
    /// What could show a finding, by whether it needs the server's file, and then the client's.
    std::array<std::array<Exposure, 2>, 2> exposures;
};

/// The SQL for the build of a row of `players` or `findings` that is joined with `matches`.
std::string_view buildColumn(const TriageView& view);

/// Oldest first. Throws a UsageError if the view names a build that has no match.
std::vector<BuildTotals> readBuilds(Database& index, const TriageView& view);

} // namespace syncscope::recorder::triage
