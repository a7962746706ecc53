#pragma once

// What was played in each build.

#include "fleet/triage/index_file.hpp"

#include <array>

namespace syncscope::recorder::triage {

struct Exposure {
    std::int64_t matches = 0;
    double playerHours = 0; ///< Where a client's file is needed, only the time that those hold.
};

struct BuildTotals {
    BuildQuality quality;
    /// What could show a finding, by whether it needs the server's file, and then the client's.
    std::array<std::array<Exposure, 2>, 2> exposures;

    [[nodiscard]] const Exposure& exposure(bool needsServer, bool needsClient) const {
        return exposures[needsServer ? 1 : 0][needsClient ? 1 : 0];
    }
};

/// The SQL for the build of a row of `players` or `findings` that is joined with `matches`.
std::string_view buildColumn(const TriageView& view);

struct ChosenBuilds {
    std::vector<BuildTotals> builds; ///< Oldest first.
    std::int64_t matches = 0;        ///< Of those builds.
    std::int64_t incompleteMatches = 0;
    std::vector<std::string> notes; ///< On the labels that are no builds.
};

/// Throws a UsageError if the view names a build that has no match.
ChosenBuilds readBuilds(Database& index, const TriageView& view);

} // namespace syncscope::recorder::triage
