#pragma once

// Text that came from a user's file or a stranger's recording.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

/// Without the spaces, tabs and no-break spaces at its ends.
std::string_view trimmed(std::string_view text);

/// With its ASCII letters in lower case.
std::string lowerCase(std::string_view text);

/// The bytes of the UTF-8 character that starts a text; 0 if none does.
std::size_t characterBytes(std::string_view text);
bool isUtf8(std::string_view text);

/// Safe to show on one line of a terminal: control characters, characters that reorder text and
/// bytes that are not UTF-8 become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// printable(), cut short if it is long: for quoting input in an error.
std::string excerpt(std::string_view text);

/// Keeps the first of each set of equal lines, in order.
void dropRepeats(std::vector<std::string>& lines);

} // namespace syncscope::recorder
