#pragma once

// The model of a game's netcode, as `analyze` and `verify` print it.

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::cli {

/// An object with a member for each trait, and `declared` for those that the game states.
void writeNetcode(recorder::JsonWriter& json, std::span<const recorder::NetcodeTrait> traits);

/// One line; empty if the records tell nothing of note.
std::string netcodeText(std::span<const recorder::NetcodeTrait> traits);

} // namespace syncscope::cli
