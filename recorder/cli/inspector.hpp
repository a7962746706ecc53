#pragma once

// Hands work that needs Qt to `syncscope-inspector`, found beside this program or on the PATH.
// There is none for Windows, where each function throws an Error that says what to do instead.

#include "cli/command.hpp"

#include <string>
#include <vector>

namespace syncscope::cli {

/// Replaces this process with the inspector. Throws an Error if it cannot be started.
[[noreturn]] void becomeInspector(std::vector<std::string> arguments);

/// Runs it beside this process, and waits until it is closed.
Outcome runInspector(std::vector<std::string> arguments);

/// Runs the inspector with `input` on its standard input, and returns its standard output.
/// Throws an Error if it fails.
std::string askInspector(std::vector<std::string> arguments, std::string_view input);

} // namespace syncscope::cli
