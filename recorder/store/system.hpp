#pragma once

// The recorder's calls to the operating system, beyond the standard library's. A port to another
// system rewrites system.cpp.

#include <syncscope/schema/ids.hpp>

#include <filesystem>
#include <string_view>

namespace syncscope::recorder {

Micros unixNow();

/// Unpredictable, and never 0.
std::uint64_t randomId();

/// Names the calling thread, and leaves all signals to the game's threads. A write past the
/// process's file size limit then fails instead of ending the process.
void becomeBackgroundThread();

/// Waits until a file's contents are on the disk.
void flushToDisk(const std::filesystem::path& file);

/// Renames a file, unless `to` exists: then it returns false. Throws an Error on other failures.
bool renameIfFree(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace syncscope::recorder
