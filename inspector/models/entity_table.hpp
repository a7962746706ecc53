#pragma once

// The selected entity and the pending intents, as tables.

#include "models/text_table.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

/// The field's name, and then the four layers.
std::vector<TextColumn> entityColumns(const Session& session);

struct DetailRows {
    /// What each layer stands for and its error, and then the fields. Under a field that is wrong
    /// stand what it should be, and by how much it is off.
    std::vector<TextRow> rows;
    std::vector<std::string> slotNames; ///< By row; empty for those before the fields.
};

/// None if no layer has the entity.
DetailRows detailRows(const Session& session);

std::vector<TextColumn> pendingColumns();
std::vector<TextRow> pendingRows(const Session& session);

} // namespace syncscope::inspector
