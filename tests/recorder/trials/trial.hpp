#pragma once

#include <c_game/match.h>
#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::test {

/// When a fault first made something wrong.
struct Effect {
    Tick tick;
    std::optional<Tick> correctedAt; ///< For a mishap that ends in a correction, its snapshot.
};

/// A match of the C game, to play and then to diagnose.
struct Trial {
    DroneMatch game = drone_match_defaults();
    std::vector<std::string> links;

    /// The seed chooses the link, the player, the moment and the game's variant. With `clip`, only
    /// the server's file and that player's last 30 s are kept, and the two ways' delays differ.
    static Trial planted(Fault fault, std::uint64_t seed, bool clip);
    /// The seed chooses the game's variant, and when a player reconnects.
    static Trial sound(std::uint64_t seed, double seconds, std::vector<std::string> links);

    /// Replaces whatever is at `place`. Returns the fault's first effect, if it had one before the
    /// last 3 s: no record can show that an error lasts when the match ends with it.
    std::optional<Effect> play(const std::filesystem::path& place) const;

    /// The command that plays it again.
    [[nodiscard]] std::string command() const;
};

bool isFault(const recorder::Finding& finding);

/// Whether a finding has the fault's cause and player, and begins within 2 ticks of its effect. A
/// mishap may have happened before by itself, so for one any of the finding's episodes will do, and
/// its correction must have that cause.
bool findsFault(const recorder::Diagnosis& diagnosis, const Trial& trial, Effect effect);

/// The bugs and cheats among the findings, a line each.
std::string faultsText(const recorder::Diagnosis& diagnosis);

} // namespace syncscope::test
