#pragma once

// Short matches of many builds, for triage.

#include <cstdint>
#include <filesystem>
#include <string>

namespace syncscope::styles {

struct FleetMatch {
    std::uint64_t seed = 1; ///< The match's id is "skiffs-SEED".
    std::string build;
    std::string_view fault; ///< By name. It strikes client 1 from tick 60.
    std::string mark;       ///< If set, that player marks tick 150 with this note.
};

/// Writes 10 s of the server and of client 1, each in a file of its own. Either path may be empty.
void recordFleetMatch(const FleetMatch& match, const std::filesystem::path& server,
                      const std::filesystem::path& client);

} // namespace syncscope::styles
