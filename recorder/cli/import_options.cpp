#include "cli/import_options.hpp"

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "import/table_keys.hpp"

#include <syncscope/recorder/internal/readable_inputs.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>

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

} // namespace

const std::vector<Option>& importOptionList() {
    static const std::vector<Option> list{
        {"--tick-rate", "HZ", "A table's ticks a second, if it has no time column"},
        {"--layer", "LAYER", "A table's layer: server, received, predicted or displayed"},
        {"--map", "OURS=THEIRS", "Rename a table's columns to the names that are expected", true},
        {"--text", "COLUMN", "Read a table's column as text, even its numbers", true},
        {"--decimal", "MARK",
         "The decimal mark, point or comma, if a table's numbers do not show which"},
        {"--encoding", "NAME", "The encoding of a table or log, such as windows-1252"},
        {"--unit", "UNIT", "The unit of a table's positions, such as m"},
        {"--up", "AXIS", "The axis that points up: z (the default) or y"},
        {"--yaw", "UNIT", "degrees (the default) or radians"},
        {"--port", "PORT",
         "The server's TCP or UDP port in a capture; without it, one is suggested"},
        {"--server", "ADDRESS", "The server's IP address, if clients use that port too"},
        {"--all-peers", "", "Count server browsers and other passers-by as clients too"},
        {"--build-label", "TEXT", "A label for the build of the game that made the data"}};
    return list;
}

ImportOptions importOptionsOf(const Arguments& arguments) {
    ImportOptions options{.progress = showProgress("Importing"),
                          .tickRate = arguments.number("--tick-rate"),
                          .buildLabel = arguments.text("--build-label").value_or(""),
                          .renames = renamesOf(arguments),
                          .textColumns = arguments.list("--text"),
                          .unit = arguments.text("--unit").value_or(""),
                          .up = arguments.choice("--up", {"z", "y"}) == 1 ? Axis::Y : Axis::Z,
                          .serverAddress = arguments.text("--server").value_or(""),
                          .allPeers = arguments.has("--all-peers"),
                          .encoding = arguments.text("--encoding").value_or("")};
    if (options.tickRate && !(*options.tickRate > 0 && *options.tickRate <= kMaxTickRate)) {
        throw UsageError(fmt::format("--tick-rate must be above 0 and at most {}", kMaxTickRate));
    }
    if (const auto layer =
            arguments.choice("--layer", {kTableLayerNames.begin(), kTableLayerNames.end()})) {
        options.layer = kTableLayers[*layer];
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
    return options;
}

std::vector<std::filesystem::path>
Arguments::recordings(std::span<const std::filesystem::path> inputs) const {
    Invocation forImport;
    std::vector<std::string> words;
    for (const Option& option : given_.command->importOptions) {
        if (const auto given = given_.options.find(option.name); given != given_.options.end()) {
            forImport.options.insert(*given);
            for (const std::string& value : given->second) {
                words.push_back(given->first + (option.value.empty() ? "" : "=" + value));
            }
        }
    }
    const ReadableInputs readable =
        makeReadable(inputs, importOptionsOf(Arguments(std::move(forImport))), words);
    std::ranges::for_each(readable.notes, tell);
    return readable.recordings;
}

} // namespace syncscope::cli
