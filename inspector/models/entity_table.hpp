#pragma once

// The selected entity and the pending intents, as tables.

#include "models/text_table.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

/// The rows that precede an entity's fields: what each layer stands for, and its position error.
inline constexpr int kEntityHeadRows = 3;

/// The field's name, and then the four layers.
std::vector<TextColumn> entityColumns(const Session& session);
/// None if no layer has the entity.
std::vector<TextRow> entityRows(const Session& session);

std::vector<TextColumn> pendingColumns();
std::vector<TextRow> pendingRows(const Session& session);

} // namespace syncscope::inspector
