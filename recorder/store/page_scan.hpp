#pragma once

#include "store/database.hpp"

namespace syncscope::recorder {

/// SQLite finds a table's rows through pages that it adds as the table grows, so a file that is cut
/// short can lose the way to packs that it still holds. For such a file, this looks for lists and
/// chunks in every page, and puts them in temporary tables that hide the file's own.
void gatherPacksIfCutShort(const std::filesystem::path& file, Database& database);

} // namespace syncscope::recorder
