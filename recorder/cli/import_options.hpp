#pragma once

// The options that say how to read logs, tables and captures. `import` has them, and so has every
// command that reads a match.

#include "cli/command.hpp"

#include <syncscope/recorder/convert/import.hpp>

namespace syncscope::cli {

/// A command's own option of the same name takes the place of one of these.
const std::vector<Option>& importOptionList();

/// Throws a UsageError.
recorder::ImportOptions importOptionsOf(const Arguments& arguments);

} // namespace syncscope::cli
