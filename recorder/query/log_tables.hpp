#pragma once

#include "store/database.hpp"

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Adds the temporary tables `logs`, `counters` and `notices`. Only those that `statement` mentions
/// get their rows.
void addLogTables(Database& database, const Match& match, std::string_view statement,
                  const Progress& progress);

} // namespace syncscope::recorder
