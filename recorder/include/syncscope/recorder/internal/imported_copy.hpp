#pragma once

// Logs, tables and captures are read through a temporary recording, their *imported copy*. A file
// beside it notes what it was made from, so that messages and commands name the user's files.

#include <filesystem>
#include <string>
#include <vector>

namespace syncscope::recorder {

inline constexpr std::string_view kImportedCopyExtension = ".imported";

struct RecordingSource {
    std::vector<std::filesystem::path> files; ///< As the user named them; never empty.
    std::vector<std::string> options;         ///< The words of the options that they need.
    std::vector<std::string> notes;           ///< What the user should check of the import.
};

bool isImportedCopy(const std::filesystem::path& recording);
std::filesystem::path sourceNoteOf(const std::filesystem::path& copy);
void writeSourceNote(const std::filesystem::path& copy, const RecordingSource& source);

/// For any other recording, that recording itself.
RecordingSource sourceOf(const std::filesystem::path& recording);
/// Those files, between commas.
std::string sourceNameOf(const std::filesystem::path& recording);

} // namespace syncscope::recorder
