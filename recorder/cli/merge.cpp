#include "analysis/clock_step_text.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

Outcome runMerge(const Arguments& arguments) {
    const std::filesystem::path output = arguments.recordingOutput();
    const Match match = openMatch(arguments.recordings());
    clip(match, output,
         {.overwrite = arguments.has("--force"), .progress = showProgress("Merging")});

    Table table{{{"Side"}, {"Clock ahead by, s", Align::Right}, {"Uncertainty"}}};
    const auto reference = std::ranges::find(match.sides(), ClockBasis::Reference,
                                             [](const Side& side) { return side.clock.basis; });
    for (const Side& side : match.sides()) {
        const Micros ahead =
            side.clock.sideAnchor - reference->clock.toSide(side.clock.matchAnchor);
        table.rows.push_back({sideName(match, side), fmt::format("{:.3f}", toSeconds(ahead)),
                              describeClock(side.clock)});
    }
    print(toText(table));
    for (const std::string& note : clockStepNotes(match)) {
        print(note + "\n");
    }
    std::size_t inputs = 0;
    for (const RecordingFile& file : match.files()) {
        inputs += sourceOf(file.path()).files.size();
    }
    tell(fmt::format("merged {} into {}", counted(inputs, "file"), output.string()));
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    merge,
    {.summary = "Join the files of one match into one, and show the offsets between their clocks",
     .options = {kRecordingOutputOption, kForceOption},
     .examples = "  syncscope merge server.syncdb player.syncdb -o match.syncdb",
     .run = runMerge})

} // namespace syncscope::cli
