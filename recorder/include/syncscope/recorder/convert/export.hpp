#pragma once

// Writes recordings in the forms that docs/import.md describes.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/convert/state_filter.hpp>
#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/text/output_file.hpp>

namespace syncscope::recorder {

/// Every record of the match's files as JSON Lines. Importing them gives the same records.
void exportRecords(const Match& match, OutputFile& out, const Progress& progress = {});

/// One layer as CSV, a row per entity and batch. Returns the number of rows.
std::uint64_t exportStates(const Match& match, StateLayer layer, const StateFilter& filter,
                           OutputFile& out, const Progress& progress = {});

} // namespace syncscope::recorder
