#pragma once

// Lets whatever reads recordings take logs, tables and captures too.

#include <syncscope/recorder/convert/import.hpp>

namespace syncscope::recorder {

struct ReadableInputs {
    std::vector<std::filesystem::path> recordings; ///< Files and folders.
    std::vector<std::string> notes;                ///< From importing, for the user to check.
};

/// Whether it is a log, a table or a capture. A pipe is taken for one, as it cannot be looked into.
bool needsImport(const std::filesystem::path& input, const ImportOptions& options = {});
bool isCapture(const std::filesystem::path& input);

/// Passes recordings and folders on, and replaces the other inputs by imported copies
/// (imported_copy.hpp), which last until the process ends. Tables join the match of the recordings
/// beside them, and each capture is a match of its own. `optionWords` spell `options` on the
/// command line. Throws as importRecording() does.
ReadableInputs makeReadable(std::span<const std::filesystem::path> inputs,
                            ImportOptions options = {},
                            const std::vector<std::string>& optionWords = {});

} // namespace syncscope::recorder
