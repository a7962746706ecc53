#pragma once

// What the index keeps of one match.

#include "store/database.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder::triage {

struct PlayerFigures {
    Micros played{};
    Micros recorded{}; ///< By the client itself.
    std::string build;
    Quality quality;
    bool roundTripIsByAcks = false;
    EachWay<std::optional<Spread>> rate;
};

struct MatchResults {
    std::string matchId;
    std::optional<Match> match; ///< Absent if it has no readable file.
    std::vector<Finding> findings;
    std::map<ClientId, PlayerFigures> players;
    std::vector<MatchMark> marks;
    std::vector<std::string> problems;
};

/// Throws only Cancelled. Whatever else goes wrong is among the problems.
MatchResults analyseMatch(const MatchFiles& files, const Progress& progress);

/// Replaces the match's rows. Call it within a transaction.
void storeResults(Database& index, const MatchResults& results);

} // namespace syncscope::recorder::triage
