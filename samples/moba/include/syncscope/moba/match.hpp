#pragma once

#include <syncscope/moba/bot.hpp>
#include <syncscope/moba/game_loop.hpp>

namespace syncscope::moba {

/// The defaults are the reference match.
struct MatchOptions {
    double seconds = 60;
    WorldOptions world;
    std::vector<std::string> links;
    bool live = false; ///< Real UDP on loopback in real time, instead of virtual time.
    std::uint16_t port = 0;
    netcore::ServerSettings server;
    netcore::ClientSettings client;
    double frameRate = 60;
    std::string matchId{}; ///< Empty for one that is made up.
    std::string buildLabel{};
};

/// Gives the Tap for a side, or null to leave it unrecorded. The Tap must outlive the loop.
using TapSource = std::function<Tap*(const SideInfo&)>;

/// A server and a client for every player, each with a clock of its own, ready to run. Links are
/// read and the port is bound before the first Tap is asked for.
std::unique_ptr<GameLoop> setUpMatch(const MatchOptions& options, const TapSource& taps = {},
                                     const PlayerSource& players = makeBot);

/// Plays such a match to its end.
void playMatch(const MatchOptions& options, const TapSource& taps = {});

/// From the operating system.
std::string randomMatchId();

} // namespace syncscope::moba
