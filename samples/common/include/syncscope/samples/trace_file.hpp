#pragma once

#include <syncscope/netcore/sim/link_model.hpp>

#include <filesystem>

namespace syncscope::samples {

/// One direction of a measured network. Exactly one of the two is set.
struct Trace {
    std::shared_ptr<const netcore::DelayTrace> delay; ///< One way: round trips are halved.
    std::shared_ptr<const netcore::CapacityTrace> capacity;
};

/// Reads a table of delays, the output of `ping`, or a mahimahi trace; the content tells which.
/// Throws an Error that names the line and the cause.
Trace readTrace(const std::filesystem::path& file);

} // namespace syncscope::samples
