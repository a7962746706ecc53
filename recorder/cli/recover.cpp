#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/convert/recover.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

Outcome runRecover(const Arguments& arguments) {
    constexpr std::size_t kMostProblemsTold = 10;
    if (arguments.operands().size() != 1) {
        throw UsageError("recover takes one file at a time");
    }
    const std::filesystem::path output = arguments.recordingOutput();
    const Recovered recovered =
        recover(arguments.files()[0], output, arguments.has("--force"), showProgress("Recovering"));
    const std::span problems(recovered.problems);
    for (const std::string& problem :
         problems.first(std::min(problems.size(), kMostProblemsTold))) {
        tell(problem);
    }
    const std::optional<TickRange>& ticks = recovered.ticks;
    tell(fmt::format(
        "saved {}{} to {}{}", counted(recovered.records, "record"),
        ticks ? fmt::format(", of ticks {} to {},", ticks->first.value, ticks->last.value) : "",
        output.string(),
        !problems.empty()    ? fmt::format("; the records in {} are lost, and if the file was cut "
                                              "short, so may be the end of the match",
                                           counted(problems.size(), "damaged part"))
        : recovered.complete ? "; nothing was damaged"
                             : "; nothing was damaged, but the recording was never finished"));
    return recovered.complete ? Outcome::Done : Outcome::Incomplete;
}

} // namespace

SYNCSCOPE_COMMAND(
    recover,
    {.summary = "Copy the readable parts of a damaged recording into a new file",
     .operands = {"FILE", "The damaged recording, with its -wal file beside it if there is one",
                  false},
     .options = {kRecordingOutputOption, kForceOption},
     .examples = "  syncscope recover broken.syncdb -o saved.syncdb",
     .run = runRecover})

} // namespace syncscope::cli
