#pragma once

// Decides all that the match lines of an import leave out, once every line has been seen.

#include "jsonl/game_survey.hpp"
#include "jsonl/json_match.hpp"
#include "jsonl/side_survey.hpp"

#include <syncscope/recorder/convert/import.hpp>

#include <deque>

namespace syncscope::recorder {

struct LoggedSide {
    std::string input;    ///< As errors call it.
    std::string stem;     ///< The input's name without folder and suffix.
    std::string label;    ///< Its `side`.
    std::size_t line = 0; ///< Its first.
    bool hasMatchLine = false;
    bool hasUnnamedState = false; ///< It has lines of state that do not say which layer they are.
    bool hasEndLine = false;
    bool isCut = false;
    JsonMatchLine match;
    SideSurvey survey;

    // What settleSides() adds.
    JsonSide json;
    double timeUnit = 1; ///< Microseconds in a unit of those times that do not name theirs.
};

/// Whether a `side` says by itself that it is the server, or a client.
std::optional<SideRole> roleOfLabel(std::string_view label);

/// Returns what it assumed. Throws an Error that says what to add, where any guess may be wrong.
std::vector<std::string> settleSides(std::deque<LoggedSide>& sides, const GameSurvey& game,
                                     const ImportOptions& options);

} // namespace syncscope::recorder
