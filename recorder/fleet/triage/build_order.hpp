#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace syncscope::recorder::triage {

struct SeenBuild {
    std::string label;
    std::optional<std::int64_t> firstPlayedUnixUs;
};

/// The labels, oldest first. If all are numbered alike, as "412" or "v1.10.2-a1b2c3" are, their
/// numbers decide. Others, such as commit hashes, go by when they were first played.
std::vector<std::string> orderBuilds(std::vector<SeenBuild> builds);

} // namespace syncscope::recorder::triage
