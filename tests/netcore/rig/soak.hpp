#pragma once

#include <syncscope/netcore/sim/link_model.hpp>

#include <filesystem>
#include <span>
#include <string>

namespace syncscope::netcore::rig {

struct SoakResult {
    std::string fault; ///< The first broken invariant, with its seed; empty if there is none.
    std::uint64_t states = 0;
    std::uint64_t events = 0;
    std::uint64_t actions = 0;
    std::uint64_t reconnects = 0;
    bool narrow = false;   ///< One of its links was.
    Micros longestQueue{}; ///< On that link.
};

/// Plays a match with fog, events, actions and reconnects under an Auditor, then heals the links
/// and checks that all converges. The seed chooses the settings and the links: up to 1 s round
/// trip, 25% loss and 10 s outages. If there are traces, one player gets the seed's turn of them.
SoakResult soak(std::uint64_t seed, Micros length, std::span<const DuplexModel> traces = {});

/// Every trace file of a folder, in order of name.
std::vector<DuplexModel> loadTraces(const std::filesystem::path& folder);

} // namespace syncscope::netcore::rig
