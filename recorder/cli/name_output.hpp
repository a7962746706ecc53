#pragma once

// For programs, an id is a number, with its name beside it in a key that ends in `_name`.

#include <syncscope/recorder/match_names.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::cli {

void writeClient(recorder::JsonWriter& json, const std::string& key, const recorder::Names& names,
                 ClientId client);
/// The number comes as text, since 64 bits do not survive a reader that takes numbers as doubles.
void writeEntity(recorder::JsonWriter& json, const std::string& key, const recorder::Names& names,
                 EntityId entity);

/// For a table's cell: empty for no client or no entity.
std::string nameOrNothing(const recorder::Names& names, ClientId client);
std::string nameOrNothing(const recorder::Names& names, EntityId entity);

} // namespace syncscope::cli
