#pragma once

// Makes recordings from other forms. docs/import.md describes them.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records.hpp>

#include <filesystem>
#include <map>

namespace syncscope::recorder {

struct ImportOptions {
    bool overwrite = false;
    Progress progress;

    // For a table or a capture.
    std::optional<double> tickRate;
    std::string buildLabel;

    // For a table.
    std::map<std::string, std::string> renames; ///< From a column's name in the file to ours.
    std::vector<std::string> textColumns;       ///< Those to read as text, even if numbers.
    std::optional<char> decimalMark;
    std::string unit; ///< Of positions.
    Axis up = Axis::Z;
    std::optional<bool> yawInRadians; ///< By default degrees.

    // For a capture.
    std::optional<std::uint16_t> serverPort;
    std::string serverAddress; ///< Needed only where clients use the server's port too.
    bool allPeers =
        false; ///< Makes clients also of the peers with too little traffic to be playing.

    /// For input that names no match. Files with one id are one match; by default each is new.
    std::string matchId{};
    /// For tables that do not say these themselves. A layer is given as the kind of its records:
    /// ServerState, ReceivedState, PredictedState or Frame.
    std::optional<RecordKind> layer{};
    std::string client{};
    std::string encoding{}; ///< Of a table or a log, as iconv names it. By default UTF-8 or UTF-16.
};

struct Imported {
    std::string summary;            ///< Such as "3,000 rows in 100 ticks".
    std::vector<std::string> notes; ///< What the user should check, a sentence each.
    bool complete = true;
};

/// Tells the form of each input by its content; "-" is standard input. Several inputs are the logs
/// and tables of one match's sides. Throws an Error that names the line, and then writes nothing.
Imported importRecording(std::span<const std::filesystem::path> inputs,
                         const std::filesystem::path& output, const ImportOptions& options);

} // namespace syncscope::recorder
