#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "edit/round_copy.hpp"

#include <syncscope/recorder/convert/export.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

bool exportsCsv(const Arguments& arguments, const std::filesystem::path& output) {
    if (const auto format = arguments.choice("--format", {"jsonl", "json", "csv"})) {
        return *format == 2;
    }
    const std::string extension = formExtension(output);
    if (extension == kExtension) {
        throw UsageError("export writes .jsonl or .csv; 'merge' and 'clip' write recordings");
    }
    return extension == ".csv" || (extension.empty() && arguments.has("--layer"));
}

Outcome runExport(const Arguments& arguments) {
    const std::filesystem::path output = arguments.has("--output") ? arguments.output() : "-";
    const bool asCsv = exportsCsv(arguments, output);
    const auto layer =
        arguments.choice("--layer", {kStateLayerNames.begin(), kStateLayerNames.end()}).value_or(0);
    for (const char* const option : {"--layer", "--client", "--ticks"}) {
        if (!asCsv && arguments.has(option)) {
            throw UsageError(fmt::format("{} applies only to CSV; JSON Lines always has every "
                                         "record, so use 'clip' first to export a part",
                                         option));
        }
    }
    if (layer == 0 && arguments.has("--client")) {
        throw UsageError(
            "--client needs one of a client's layers: --layer received, predicted or displayed");
    }
    const Match match = arguments.round(openMatch(arguments.recordings()));
    const StateFilter filter{.ticks = arguments.ticks(match), .clients = arguments.clients(match)};
    const Progress progress = showProgress("Exporting");
    OutputFile out(output, arguments.has("--force"));
    if (!asCsv && isRoundOfSeveral(match)) {
        const RoundCopy copy(match, RecordSet::all(), progress);
        exportRecords(Match::open(copy.file()), out, progress);
    } else if (!asCsv) {
        exportRecords(match, out, progress);
    } else if (exportStates(match, static_cast<StateLayer>(layer), filter, out, progress) == 0) {
        tell(fmt::format("no {} state was recorded there, so the table is empty",
                         kStateLayerNames[layer]));
    }
    out.finish();
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    export,
    {.summary = "Write every record as JSON Lines, or a layer of state as CSV",
     .options = {{"--output", "OUT",
                  "A .jsonl or .csv file, with .zst to compress it; standard output by default"},
                 {"--format", "FORM", "jsonl or csv, if the file's name does not show which"},
                 {"--layer", "LAYER",
                  "For CSV: server (the default), received, predicted or displayed"},
                 kClientsOption,
                 kRoundOption,
                 kTicksOption,
                 kForceOption},
     .examples = "  syncscope export match.syncdb -o match.jsonl.zst\n"
                 "  syncscope export match.syncdb --layer displayed --client 3 -o seen.csv",
     .run = runExport})

} // namespace syncscope::cli
