#pragma once

#include "store/database.hpp"

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// Opens a stranger's recording with our own views in place of those in the file.
Database openWithViews(const std::filesystem::path& file);

/// Adds `server_state`, `received_state`, `predicted_state` and `displayed_state`, which read the
/// match on demand and use constraints on `tick`, `entity` and `client`. Of a game with more fields
/// than a table can have, they get those that `statement` names.
void addStateTables(Database& database, const Match& match, std::string_view statement);

} // namespace syncscope::recorder
