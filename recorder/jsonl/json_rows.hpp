#pragma once

// Where a line of state has its entities: in `rows`, in lists of the game's own such as `players`,
// or in the line itself.

#include "jsonl/json_values.hpp"

#include <functional>

namespace syncscope::recorder {

/// The name that stands in where the input gives no kind or type, for one of a game's lists.
inline std::string_view unnamedIn(const std::vector<Layout>& family, const Description& game) {
    return &family == &game.kinds ? "entity" : &family == &game.intents ? "input" : "event";
}

struct JsonRow {
    JsonObject& object; ///< Without `values`, its members that are not taken are the fields.
    std::optional<JsonValue> id;
    std::string_view key;  ///< The id, in an object of entities that do not give theirs.
    std::string_view list; ///< The game's name for the list that it is in, if any.
    std::optional<JsonValue> kind;
    std::optional<JsonValue> flags;
    std::optional<JsonValue> mode;
    std::optional<JsonValue> age;
    std::optional<JsonValue> values;
};

/// Call it once the members of the record itself are taken.
void forEachJsonRow(JsonObject& line, RecordKind kind,
                    const std::function<void(const JsonRow&)>& visit);

/// Nothing unless the line is one entity's, to be joined with others.
std::optional<JsonValue> idOfEntityLine(const JsonObject& line);

/// Whether a line is only a tick or a time and empty lists, as when the last entity has gone.
bool holdsNoEntities(const JsonObject& line);

/// Whether a line that does not say what it is holds entities with positions.
bool looksLikeState(const JsonObject& line);

/// 'x', 'y' or 'z' if a squeezed path is that part of a position, and else 0.
char axisOfPath(std::string_view path);

} // namespace syncscope::recorder
