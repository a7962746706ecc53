#pragma once

// The game's calls to the operating system, which system_*.cpp make for each.

#include <filesystem>
#include <string>
#include <system_error>

namespace syncscope::moba {

/// From now on, a request to stop or to mark calls its function, perhaps in a signal handler.
/// Windows has no request to mark.
void handleSignals(void (*stop)(int), void (*mark)(int));

/// Whether standard error is a terminal that can rewrite a line.
bool canShowProgress();

/// Writes a file that only this user can read, and that appears whole or not at all.
std::error_code writePrivateFile(const std::filesystem::path& file, const std::string& text);

/// Replaces this process with a program beside it or on the PATH. Returns if there is none.
void becomeProgram(const char* name, char** argv);

} // namespace syncscope::moba
