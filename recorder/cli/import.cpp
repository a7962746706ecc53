#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/import_options.hpp"

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

Outcome runImport(const Arguments& arguments) {
    ImportOptions options = importOptionsOf(arguments);
    options.overwrite = arguments.has("--force");
    options.matchId = arguments.text("--match-id").value_or("");
    options.client = arguments.text("--client").value_or("");
    const std::filesystem::path output = arguments.recordingOutput();
    const Imported imported = importRecording(arguments.files(), output, options);
    for (const std::string& note : imported.notes) {
        tell(note);
    }
    tell(fmt::format("wrote {} to {}", imported.summary, output.string()));
    return imported.complete ? Outcome::Done : Outcome::Incomplete;
}

} // namespace

SYNCSCOPE_COMMAND(
    import,
    {.summary = "Make a recording from JSON Lines, a table of state or a packet capture",
     .operands = {"INPUT",
                  "A capture, or the logs and tables of one match (plain, .gz, .zst or .xz); "
                  "- is standard input"},
     .options = {kRecordingOutputOption,
                 {"--match-id", "ID", "The match's id, which joins files that are imported apart"},
                 {"--client", "N", "The client whose layer a table holds"},
                 kForceOption},
     .examples =
         "  syncscope import states.csv --tick-rate 20 -o match.syncdb\n"
         "  syncscope import log.csv --tick-rate 64 --map tick=frame,entity=id -o match.syncdb\n"
         "  syncscope import server.csv client.csv -o match.syncdb\n"
         "  syncscope import game.pcapng --port 7777 -o match.syncdb\n"
         "  mygame --log | syncscope import - -o match.syncdb",
     .run = runImport})

} // namespace syncscope::cli
