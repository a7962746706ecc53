#include "edit/overlapping_pieces.hpp"
#include "import/importers.hpp"
#include "store/system.hpp"
#include "text/byte_source.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace syncscope::recorder {
namespace {

/// "match.csv.zst" gives "match".
std::string nameOfInput(std::filesystem::path input) {
    input = withoutCompressionSuffix(input);
    return input == "-" || input.parent_path() == "/dev/fd" ? "import" : input.stem().string();
}

std::string contentsOf(const Match& match) {
    std::uint64_t records = 0;
    for (const Side& side : match.sides()) {
        for (const SliceSummary& slice : side.slices) {
            records = std::accumulate(slice.counts.begin(), slice.counts.end(), records);
        }
    }
    return fmt::format("{} of {}", counted(records, "record"),
                       counted(match.sides().size(), "side"));
}

} // namespace

bool startsCapture(std::string_view start) {
    constexpr std::array<std::string_view, 5> kMagic{"\xD4\xC3\xB2\xA1", "\xA1\xB2\xC3\xD4",
                                                     "\x4D\x3C\xB2\xA1", "\xA1\xB2\x3C\x4D",
                                                     kPcapngMagic};
    return std::ranges::count(kMagic, start.substr(0, 4)) > 0;
}

bool startsJsonLines(LineReader& lines) {
    const std::string_view start = lines.peek(4096);
    const std::size_t first = start.find_first_not_of(" \t\n");
    const std::size_t inner = start.find_first_not_of(" \t\n[", first);
    // Where other text comes first, the error should still be about JSON.
    return (inner != std::string_view::npos && start[inner] == '{') ||
           start.find("\n{\"") != std::string_view::npos;
}

std::string newMatchId(std::string_view name) {
    std::string id;
    for (const char letter : name.substr(0, 40)) {
        id += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-'
                  ? std::string(1, letter)
                  : "";
    }
    return fmt::format("{}{}{:08x}", id, id.empty() ? "" : "-", randomId() >> 32);
}

Imported importRecording(std::span<const std::filesystem::path> inputs,
                         const std::filesystem::path& output, const ImportOptions& options) {
    RecordingWriter writer(output, options.overwrite);
    JsonLinesImport records(writer, options);
    std::optional<Imported> imported;
    std::vector<LineReader> tables;
    for (const std::filesystem::path& input : inputs) {
        ByteSource source(input);
        if (startsCapture(source.peek(4)) && inputs.size() == 1) {
            imported = importCapture(std::move(source), nameOfInput(input), writer, options);
            break;
        }
        if (options.serverPort || startsCapture(source.peek(4))) {
            throw UsageError(inputs.size() > 1
                                 ? "import one capture at a time; mergecap joins several"
                                 : source.name() +
                                       " is not a pcap or pcapng capture, so --port means nothing");
        }
        LineReader lines(std::move(source), options.encoding);
        if (startsJsonLines(lines)) {
            records.read(lines, nameOfInput(input));
        } else {
            tables.push_back(std::move(lines));
        }
    }
    if (!imported && tables.size() < inputs.size()) {
        imported = records.finish();
    }
    if (!tables.empty()) {
        if (imported && options.matchId.empty()) {
            throw UsageError("to import tables with logs, give their match's id with --match-id");
        }
        const Imported ofLogs = imported.value_or(Imported());
        imported = importStateTables(std::move(tables), nameOfInput(inputs[0]), writer, options);
        imported->summary += ofLogs.summary.empty() ? "" : " and " + ofLogs.summary;
        imported->notes.insert(imported->notes.end(), ofLogs.notes.begin(), ofLogs.notes.end());
        imported->complete = ofLogs.complete;
    }
    writer.finish();
    if (joinOverlappingPieces(output)) {
        imported->summary = contentsOf(Match::open(output));
        imported->notes.emplace_back("clips of one side overlap; what they share is stored once");
    }
    return *imported;
}

} // namespace syncscope::recorder
