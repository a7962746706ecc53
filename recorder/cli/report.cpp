#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::cli {
namespace {

using namespace recorder;

Outcome runReport(const Arguments& arguments) {
    const Format format = arguments.format();
    const Match match = Match::open(arguments.files());
    const Report report = buildReport(match, {.range = arguments.range(match).value_or(kAllTime),
                                              .clients = arguments.clients(match),
                                              .progress = showProgress("Measuring")});
    print(format == Format::Json ? toJson(report) : toText(toDocument(report)));
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(report, {.summary = "Report a match's bandwidth, and where its bytes go",
                           .options = {{"--format", "FORM", "table (the default) or json"},
                                       kClientsOption,
                                       kTicksOption,
                                       kSecondsOption},
                           .examples = "  syncscope report match.syncdb\n"
                                       "  syncscope report match.syncdb --client 3 --format json",
                           .run = runReport})

} // namespace syncscope::cli
