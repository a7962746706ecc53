#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

std::map<std::string, std::string> renamesOf(const Arguments& arguments) {
    std::map<std::string, std::string> renames;
    for (const std::string& pair : arguments.list("--map")) {
        const std::size_t equals = pair.find('=');
        if (equals == 0 || equals == std::string::npos || equals + 1 == pair.size()) {
            throw UsageError(
                fmt::format("--map needs OURS=THEIRS, such as x=pos_x, not '{}'", excerpt(pair)));
        }
        renames[pair.substr(equals + 1)] = pair.substr(0, equals);
    }
    return renames;
}

Outcome runImport(const Arguments& arguments) {
    ImportOptions options{.overwrite = arguments.has("--force"),
                          .progress = showProgress("Importing"),
                          .tickRate = arguments.number("--tick-rate"),
                          .buildLabel = arguments.text("--build-label").value_or(""),
                          .renames = renamesOf(arguments),
                          .textColumns = arguments.list("--text"),
                          .unit = arguments.text("--unit").value_or(""),
                          .up = arguments.choice("--up", {"z", "y"}) == 1 ? Axis::Y : Axis::Z};
    if (options.tickRate && !(*options.tickRate > 0 && *options.tickRate <= kMaxTickRate)) {
        throw UsageError(fmt::format("--tick-rate must be above 0 and at most {}", kMaxTickRate));
    }
    if (const auto mark = arguments.choice("--decimal", {"point", "comma"})) {
        options.decimalMark = *mark == 0 ? '.' : ',';
    }
    if (const auto unit = arguments.choice("--yaw", {"degrees", "radians"})) {
        options.yawInRadians = *unit == 1;
    }
    if (const auto port = arguments.integer("--port")) {
        if (*port < 1 || *port > 65535) {
            throw UsageError("--port must be from 1 to 65535");
        }
        options.serverPort = static_cast<std::uint16_t>(*port);
    }
    options.serverAddress = arguments.text("--server").value_or("");
    options.allPeers = arguments.has("--all-peers");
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
     .operands = {"INPUT", "A file (plain, .gz, .zst or .xz), or - for standard input; JSON Lines "
                           "may come in several "
                           "files"},
     .options = {kRecordingOutputOption,
                 {"--tick-rate", "HZ", "The table's tick rate, in ticks a second"},
                 {"--map", "OURS=THEIRS",
                  "Rename a table's columns to the names that import expects", true},
                 {"--text", "COLUMN", "Read a table's column as text, even its numbers", true},
                 {"--decimal", "MARK",
                  "The decimal mark, point or comma, if a table's numbers do not show which"},
                 {"--unit", "UNIT", "The unit of a table's positions, such as m"},
                 {"--up", "AXIS", "The axis that points up: z (the default) or y"},
                 {"--yaw", "UNIT", "degrees (the default) or radians"},
                 {"--port", "PORT",
                  "The server's TCP or UDP port in a capture; without it, one is suggested"},
                 {"--server", "ADDRESS", "The server's IP address, if clients use that port too"},
                 {"--all-peers", "", "Count server browsers and other passers-by as clients too"},
                 {"--build-label", "TEXT", "A label for the build of the game that made the data"},
                 kForceOption},
     .examples =
         "  syncscope import states.csv --tick-rate 20 -o match.syncdb\n"
         "  syncscope import log.csv --tick-rate 64 --map tick=frame,entity=id -o match.syncdb\n"
         "  syncscope import game.pcapng --port 7777 -o match.syncdb\n"
         "  mygame --log | syncscope import - -o match.syncdb",
     .run = runImport})

} // namespace syncscope::cli
