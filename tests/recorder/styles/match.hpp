#pragma once

// A small simulated game that plays five styles of netcode, sound or with a planted fault.
//
//     const Setup setup = soundSetup(Style::Rollback, Depth::Values, "mobile", seed);
//     const Outcome outcome = recordMatch(setup, "match.syncdb");

#include "recorder/styles/faults.hpp"

#include <syncscope/schema/record_log.hpp>

#include <filesystem>

namespace syncscope::styles {

struct Outcome {
    Tick lastTick; ///< Both members are of the last map.
    /// The earliest tick that the fault made wrong, by the game's own account. Nothing if it
    /// changed nothing before the last 5 s: no record can show that such an error lasts.
    std::optional<Tick> firstEffect;
};

/// The records of the server, and then of each player's client.
using MatchRecords = std::array<MemoryTap, 1 + kPlayers>;

/// The same setup gives the same records.
Outcome playMatch(const Setup& setup, MatchRecords& records);

/// Plays, and writes the recorded sides as one file, in place of any that is there.
Outcome recordMatch(const Setup& setup, const std::filesystem::path& file);

} // namespace syncscope::styles
