#pragma once

// For commands that are printed to be pasted: into a POSIX shell, or on Windows into cmd.exe.

#include <string>
#include <string_view>

namespace syncscope::recorder {

/// Quotes a text, if need be, so that a program gets it as one argument.
std::string shellWord(std::string_view text);

/// Whether the system's other usual shells read its shellWord() the same. PowerShell may not.
bool suitsEveryShell(std::string_view text);

} // namespace syncscope::recorder
