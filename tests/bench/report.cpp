#include "bench/moba_match.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/recorder/report/report.hpp>

#include <fmt/format.h>

#include <fstream>
#include <malloc.h>

namespace syncscope::bench {
namespace {

using namespace recorder;

bool timeReport(const std::filesystem::path& file, ReportDepth depth, std::string_view what,
                double targetSeconds) {
    const double wall = wallSeconds();
    const double cpu = processCpuSeconds();
    const Report report = buildReport(Match::open(file), {.depth = depth});
    const std::string json = toJson(report);
    fmt::print("{:.0f} s of match {}: {:.2f} s, {:.2f} s of CPU (target for 2400 s: {} s)\n",
               toSeconds(report.range.last - report.range.first), what, wallSeconds() - wall,
               processCpuSeconds() - cpu, targetSeconds);
    std::uint64_t parts = 0;
    for (const PartBytes& part : report.parts) {
        parts += part.bytes;
    }
    return parts == report.server.down.bytes + report.server.up.bytes;
}

/// The packets of a recording again, as another match.
void copyAsMatch(const RecordingFile& source, const std::filesystem::path& file) {
    RecordingWriter writer(file);
    for (Piece piece : source.pieces()) {
        piece.info.matchId = file.stem();
        writer.addPiece(piece);
    }
    const auto read = RecordSet::of(
        {RecordKind::Connection, RecordKind::Packet, RecordKind::Snapshot, RecordKind::Reconcile});
    for (const StoredSlice& slice : source.slices()) {
        const RecordLog log = source.read(slice, read);
        for (const Record& record : log.records()) {
            writer.append(slice.piece, record);
        }
    }
    writer.finish();
}

/// The most memory that the process held during a survey, as Linux counts it.
double surveyPeakMb(std::span<const std::filesystem::path> files) {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
    surveyMatches(groupByMatch(files));
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

bool runReport(const Arguments& arguments) {
    moba::MatchOptions brief = matchOptionsOf(arguments, 2400);
    brief.seconds = 10;
    const RecordingFile source = RecordingFile::open(recordMatch(brief));
    std::vector<std::filesystem::path> files;
    for (int number = 0; number < 100; ++number) {
        copyAsMatch(source,
                    files.emplace_back(scratchFolder() / fmt::format("short-{}.syncdb", number)));
    }
    for (const std::size_t count : {4, 100}) {
        fmt::print("{} matches of 10 s: {:.1f} MB at most\n", count,
                   surveyPeakMb(std::span(files).first(count)));
    }
    const std::filesystem::path file = arguments.positional().empty()
                                           ? recordMatch(matchOptionsOf(arguments, 2400))
                                           : std::filesystem::path(arguments.positional()[0]);
    return timeReport(file, ReportDepth::Details, "without findings", 3) &&
           timeReport(file, ReportDepth::Findings, "with findings", 15);
}

} // namespace

SYNCSCOPE_BENCHMARK(report, "the time of a report on the long match, and the memory of one on many",
                    "[RECORDING] [--seconds N] [--seed S] [--link LINK] [--players N]", InAll::Yes,
                    runReport)

} // namespace syncscope::bench
