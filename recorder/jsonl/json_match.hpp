#pragma once

// The `match` line of the JSON Lines form: a side, and the game's description.

#include "jsonl/json_values.hpp"

#include <syncscope/recorder/slice.hpp>

namespace syncscope::recorder {

/// Writes the members of an object that the caller has opened.
void writeMatchMembers(JsonWriter& json, const Piece& piece);

/// A line without a match id or a description takes that of `earlier`, if there is one.
Piece readMatchMembers(JsonObject& json, const SideInfo* earlier);

} // namespace syncscope::recorder
