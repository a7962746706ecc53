#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

TimeRange rangeToClip(const Arguments& arguments, const Match& match) {
    const auto number = arguments.integer("--mark");
    const auto range = arguments.range(arguments.round(match));
    if (!number) {
        if (arguments.has("--before") || arguments.has("--after")) {
            throw UsageError("--before and --after need --mark");
        }
        if (!range && !arguments.has("--round") && !arguments.has("--client") &&
            !arguments.has("--redact")) {
            throw UsageError("say what to keep: --round, --ticks, --seconds, --mark or --client");
        }
        return range.value_or(kAllTime);
    }
    if (range) {
        throw UsageError("give --mark or a range, not both");
    }
    const MatchTime time = markNumbered(match, *number).time;
    const auto margin = [&](std::string_view option, double otherwise) {
        const double seconds = arguments.number(option).value_or(otherwise);
        if (seconds < 0) {
            throw UsageError(fmt::format("{} cannot be negative", option));
        }
        return fromSeconds(std::min(seconds, 1e9));
    };
    return {time - margin("--before", 10), time + margin("--after", 5)};
}

Outcome runClip(const Arguments& arguments) {
    const std::filesystem::path output = arguments.recordingOutput();
    const Match match = openMatch(arguments.recordings());
    clip(match, output,
         {.range = rangeToClip(arguments, match),
          .clients = arguments.clients(match),
          .redact = arguments.has("--redact"),
          .overwrite = arguments.has("--force"),
          .progress = showProgress("Clipping")});
    const Match written = Match::open(output);
    tell(fmt::format("wrote {:.1f} s of {} to {} ({} kB)",
                     toSeconds(written.range().last - written.range().first),
                     counted(written.sides().size(), "side"), output.string(),
                     withThousands(std::filesystem::file_size(output) / 1000)));
    // An unfinished source does not matter to a clip that ends before it does.
    return outcomeOf(match.problems().empty() ? written : match);
}

} // namespace

SYNCSCOPE_COMMAND(
    clip,
    {.summary = "Cut a part of a match into a small, self-contained file",
     .options = {kRecordingOutputOption,
                 kRoundOption,
                 kTicksOption,
                 kSecondsOption,
                 {"--mark", "N", "Keep the time around this mark; 'info' lists the marks' numbers"},
                 {"--before", "SECONDS", "How much to keep before the mark (default 10)"},
                 {"--after", "SECONDS", "How much to keep after the mark (default 5)"},
                 kClientsOption,
                 {"--redact", "", "Leave out names, addresses, text values and account ids"},
                 kForceOption},
     .examples = "  syncscope clip match.syncdb --ticks 8000..8300 --client 3 -o bug.syncdb\n"
                 "  syncscope clip reports/ --mark 1 --redact -o bug.syncdb",
     .run = runClip})

} // namespace syncscope::cli
