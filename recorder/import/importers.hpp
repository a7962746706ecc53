#pragma once

// The forms that importRecording() tells apart.

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/recorder/text/line_reader.hpp>

#include <set>

namespace syncscope::recorder {

/// Takes the JSON Lines of one match, from any number of inputs.
class JsonLinesImport {
public:
    JsonLinesImport(RecordingWriter& writer, const Progress& progress)
        : writer_(writer), progress_(progress) {}

    void read(LineReader& lines);
    Imported finish();

private:
    struct Input;
    void readLine(Input& input, std::string_view line);

    RecordingWriter& writer_;
    const Progress& progress_;
    std::vector<SideInfo> sides_; ///< By piece.
    std::set<std::size_t> unended_;
    std::uint64_t records_ = 0;
};

/// `name` becomes the name of the game.
Imported importStateTable(LineReader lines, const std::string& name, RecordingWriter& writer,
                          const ImportOptions& options);

/// Whether these first bytes are those of a pcap or pcapng file.
bool startsCapture(std::string_view start);
Imported importCapture(ByteSource source, const std::string& name, RecordingWriter& writer,
                       const ImportOptions& options);

/// A new one for each import, as files with one id are taken for one match.
std::string newMatchId(std::string_view name);

} // namespace syncscope::recorder
