#pragma once

#include <syncscope/netcore/sim/link_model.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace syncscope::samples {

/// One direction of a measured network. Exactly one of the two is set.
struct Trace {
    std::shared_ptr<const netcore::DelayTrace> delay; ///< One way: round trips are halved.
    std::shared_ptr<const netcore::CapacityTrace> capacity;
    std::vector<std::string> assumptions; ///< What the file left open, in words for the user.
};

/// How `ping` was run, for output that does not show it.
struct PingSettings {
    std::optional<double> intervalMs;
    std::optional<double> timeoutMs; ///< Only Windows waits for each reply.
};

/// Reads a table of delays, the output of `ping`, or a mahimahi trace; the content tells which.
/// Throws an Error that names the line and the cause.
Trace readTrace(const std::filesystem::path& file, const PingSettings& ping = {});

} // namespace syncscope::samples
