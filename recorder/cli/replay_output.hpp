#pragma once

#include "cli/arguments.hpp"
#include "replay/replayer.hpp"

namespace syncscope::cli {

struct ReplayReport {
    recorder::replay::StepGame game;
    std::array<recorder::replay::SideReplay, 2> sides; ///< The server's, and the clients'.
    std::vector<std::string> unknown;
    bool hasRounds = false;
    bool ranFreely = false;
};

inline constexpr std::array<std::string_view, 2> kReplaySides{"server", "client"};

std::string replayText(const ReplayReport& report, Format format);

} // namespace syncscope::cli
