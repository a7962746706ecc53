#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/convert/verify.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

std::string severityName(Severity severity) {
    return severity == Severity::Damage    ? "damage"
           : severity == Severity::Mistake ? "mistake"
                                           : "warning";
}

void printFlaws(const std::vector<Flaw>& flaws, Format format, bool sound, bool complete) {
    if (format == Format::Json) {
        JsonWriter json;
        json.object([&] {
            json.member("sound", sound);
            json.member("complete", complete);
            json.key("problems").objects(flaws, [&](const Flaw& flaw) {
                json.member("severity", severityName(flaw.severity));
                json.member("check", flaw.check);
                json.member("where", flaw.where);
                json.member("message", flaw.message);
            });
        });
        print(json.text());
        return;
    }
    Table table{{{"severity"}, {"check"}, {"where"}, {"message"}}};
    std::string text;
    for (const Flaw& flaw : flaws) {
        table.rows.push_back({severityName(flaw.severity), flaw.check, flaw.where, flaw.message});
        text += printable(fmt::format("{} ({}) in {}: {}", severityName(flaw.severity), flaw.check,
                                      flaw.where, flaw.message)) +
                "\n";
    }
    if (sound) {
        text += complete
                    ? "No damage, and no integration mistake.\n"
                    : "No damage, and no integration mistake, but the recording is incomplete.\n";
    }
    print(format == Format::Csv ? toCsv(table) : text);
}

Outcome runVerify(const Arguments& arguments) {
    const Format format = arguments.format();
    const std::vector<std::filesystem::path> files = findRecordings(arguments.files());
    std::vector<Flaw> flaws = verifyFiles(files, showProgress("Verifying"));
    if (!flaws.empty()) {
        printFlaws(flaws, format, false, false);
        throw Error(flaws[0].where + " is damaged; 'syncscope recover' saves what is readable");
    }
    bool complete = true;
    const std::vector<MatchFiles> matches = groupByMatch(files).matches;
    for (const MatchFiles& each : matches) {
        const Match match = Match::open(each.files);
        complete = outcomeOf(match) == Outcome::Done && complete;
        for (Flaw& flaw : verifyIntegration(match)) {
            flaw.where += matches.size() > 1 ? " of match " + match.id() : "";
            flaws.push_back(std::move(flaw));
        }
    }
    const bool sound = std::ranges::count(flaws, Severity::Mistake, &Flaw::severity) == 0;
    printFlaws(flaws, format, sound, complete);
    return !sound ? Outcome::CheckFailed : complete ? Outcome::Done : Outcome::Incomplete;
}

} // namespace

SYNCSCOPE_COMMAND(verify,
                  {.summary = "Check recordings for damage, and for mistakes in how a game records",
                   .operands = {"FILE", "Recordings, or folders of them"},
                   .options = {kFormatOption},
                   .examples = "  syncscope verify server.syncdb player.syncdb\n"
                               "  syncscope verify recordings/ --format json",
                   .run = runVerify})

} // namespace syncscope::cli
