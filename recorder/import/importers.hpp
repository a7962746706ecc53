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
    JsonLinesImport(RecordingWriter& writer, const ImportOptions& options);
    ~JsonLinesImport();

    /// `name` stands in for a game's or a client's name that the lines do not give.
    void read(LineReader& lines, const std::string& name);
    /// Makes the import repeatable: the ids that finish() would make up come from these instead.
    void giveMissingIds(const std::string& matchId, std::uint64_t firstSideUid);
    /// Writes the records of all inputs.
    Imported finish();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// `name` becomes the name of the game.
Imported importStateTables(std::vector<LineReader> inputs, const std::string& name,
                           RecordingWriter& writer, const ImportOptions& options);

bool startsJsonLines(LineReader& lines);

inline constexpr std::string_view kPcapngMagic = "\x0A\x0D\x0D\x0A";

/// Whether these first bytes are those of a pcap or pcapng file.
bool startsCapture(std::string_view start);
Imported importCapture(ByteSource source, const std::string& name, RecordingWriter& writer,
                       const ImportOptions& options);

/// A new one for each import, as files with one id are taken for one match.
std::string newMatchId(std::string_view name);

} // namespace syncscope::recorder
