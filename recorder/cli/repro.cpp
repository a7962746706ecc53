#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/internal/repro.hpp>
#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

Outcome runRepro(const Arguments& arguments) {
    const auto number = arguments.integer("--finding");
    if (!number) {
        throw UsageError("name a finding with --finding, by its number in 'syncscope analyze'");
    }
    const std::filesystem::path output = arguments.output();
    const Match match = arguments.round(openMatch(arguments.recordings()));
    const Diagnosis diagnosis = diagnose(match, {.clients = arguments.clients(match),
                                                 .ticks = arguments.ticks(match),
                                                 .progress = showProgress("Analysing")});
    if (*number < 1 || *number > std::ssize(diagnosis.findings)) {
        throw UsageError(fmt::format("--finding {}: 'syncscope analyze' lists {} here", *number,
                                     counted(diagnosis.findings.size(), "finding")));
    }
    const Finding& finding = diagnosis.findings[*number - 1];
    const ReproText repro = reproOf(match, finding);
    OutputFile out(output, arguments.has("--force"));
    out.write(repro.json);
    out.finish();
    if (!repro.obstacle.empty()) {
        throw Error(fmt::format(
            "{} at tick {} cannot be replayed: {}. The file only describes the finding.",
            causeName(finding.cause), finding.tick.value, repro.obstacle));
    }
    tell(fmt::format("{} at tick {}: wrote {} of the server and {} of the client",
                     causeName(finding.cause), finding.tick.value,
                     counted(repro.serverSteps, "step"), repro.clientSteps));
    std::ranges::for_each(repro.unknown, tell);
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    repro, {.summary = "Write the steps that reproduce a finding as JSON, for a test or 'replay'",
            .options = {{"--finding", "N",
                         "As 'analyze' numbers it, given the same --client, --round and --ticks"},
                        {"--output", "OUT.json", "The file to write; - is standard output"},
                        kForceOption,
                        kClientsOption,
                        kRoundOption,
                        kTicksOption},
            .examples = "  syncscope repro server.syncdb clip.syncdb --finding 1 -o drag.json",
            .run = runRepro})

} // namespace syncscope::cli
