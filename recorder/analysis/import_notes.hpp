#pragma once

// What an import knows that the records do not show. It is kept among a side's settings, so that
// every later report can repeat it.

#include <string_view>

namespace syncscope::recorder {

/// Starts the name of a setting that says what was left out or merged.
inline constexpr std::string_view kImportNotePrefix = "import_note_";
/// Starts the name of a setting that says why the figures may be wrong.
inline constexpr std::string_view kImportWarningPrefix = "import_warning_";

/// The setting of an imported capture with TCP in it: "TCP", or "TCP and UDP".
inline constexpr const char* kCaptureProtocolSetting = "capture_protocol";

} // namespace syncscope::recorder
