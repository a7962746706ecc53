#pragma once

// The `match` line of the JSON Lines form: a side, and the game's description.

#include "jsonl/json_names.hpp"
#include "jsonl/unknown_members.hpp"

#include <syncscope/recorder/slice.hpp>

namespace syncscope::recorder {

/// Writes the members of an object that the caller has opened.
void writeMatchMembers(JsonWriter& json, const Piece& piece, const FindWords& findWords);

/// The `description` member's value. Reading does not validate it.
void writeDescription(JsonWriter& json, const Description& description);
Description readDescription(JsonValue json, UnknownMembers& unknown);

/// What a match line says. A member that it leaves out has its default in `piece`, and is inferred.
struct JsonMatchLine {
    Piece piece;
    std::optional<std::string> client; ///< In words.
    bool isExported = false; ///< Then what it leaves out is the default, and is not inferred.
    bool endFollows = false;
    bool hasRole = false;
    bool hasSupplies = false;
    bool hasTickSource = false;
    bool hasDescription = false;
    bool hasTickRate = false;
};

JsonMatchLine readMatchMembers(JsonObject& json, UnknownMembers& unknown);

} // namespace syncscope::recorder
