#pragma once

// Results go to standard output, and everything else to standard error.

#include "cli/command.hpp"

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::cli {

/// Writes a result as it is: make names safe first, as Table, JsonWriter and printable() do.
void print(std::string_view result);

/// Writes "syncscope: MESSAGE" as one line that is safe for a terminal.
void tell(std::string_view message);

/// Shows a share done, on a terminal, once the work has taken a moment.
recorder::Progress showProgress(std::string label);
void eraseProgress();

/// The match's files that lack the end of a side.
std::vector<std::filesystem::path> incompleteFiles(const recorder::Match& match);

/// Done for a complete match; for any other, it tells why the match is not.
Outcome outcomeOf(const recorder::Match& match);

} // namespace syncscope::cli
