#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/document_output.hpp"

#include <syncscope/recorder/internal/database_header.hpp>
#include <syncscope/recorder/report/budget.hpp>
#include <syncscope/recorder/report/compare.hpp>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

/// One match gives one report in full, and several give totals by build.
Survey surveyOfInputs(const Arguments& arguments, const Grouping& grouping, ReportDepth depth) {
    const Progress progress = showProgress("Measuring");
    if (grouping.matches.size() != 1) {
        if (grouping.matches.size() > 1 &&
            (arguments.has("--client") || arguments.has("--round") || arguments.has("--ticks") ||
             arguments.has("--seconds"))) {
            throw UsageError("--client, --round, --ticks and --seconds need one match, and these "
                             "files hold several");
        }
        return surveyMatches(grouping, progress);
    }
    const Match match = openMatch(grouping.matches[0].files);
    Survey survey{{buildReport(match, {arguments.range(arguments.round(match)).value_or(kAllTime),
                                       arguments.clients(match), depth, progress})},
                  grouping.unreadable};
    std::ranges::copy(match.problems(), std::back_inserter(survey.unreadable));
    for (const std::string& error : survey.unreadable) {
        survey.builds[0].limits.push_back("Left out: " + error);
    }
    return survey;
}

Report baselineOf(const Arguments& arguments) {
    const std::array<std::filesystem::path, 1> file{*arguments.text("--baseline")};
    std::error_code absent;
    if (!readDatabaseHeader(file[0]) && !std::filesystem::is_directory(file[0], absent)) {
        return readJsonReport(file[0]);
    }
    Survey survey = surveyOfInputs(arguments, groupByMatch(file), ReportDepth::Details);
    if (survey.builds.size() != 1 || !survey.unreadable.empty()) {
        throw Error(survey.unreadable.empty()
                        ? file[0].string() + ": a baseline must be of one build"
                        : survey.unreadable[0]);
    }
    return std::move(survey.builds[0]);
}

std::string renderedReport(const Survey& survey, const DocumentOutput& output) {
    const bool isOneMatch = survey.builds[0].matches.empty();
    if (output.form() == "json") {
        return isOneMatch ? toJson(survey.builds[0]) : toJson(survey);
    }
    if (output.form() == "csv") {
        return toCsv(survey.builds);
    }
    return output.rendered(isOneMatch ? toDocument(survey.builds[0]) : toDocument(survey));
}

Outcome outcomeOfSurvey(const Survey& survey) {
    Outcome outcome = survey.unreadable.empty() ? Outcome::Done : Outcome::Incomplete;
    for (const std::string& error : survey.unreadable) {
        tell("left out: " + error);
    }
    if (!std::ranges::all_of(survey.builds, &Report::complete)) {
        tell("a recording is incomplete: it is still being written, was cut off, or was copied "
             "without its -wal file");
        outcome = Outcome::Incomplete;
    }
    for (const Report& build : survey.builds) {
        const std::string of = survey.builds.size() > 1 ? " (" + build.buildLabel + ")" : "";
        for (const std::string& warning :
             build.comparison ? build.comparison->warnings : std::vector<std::string>()) {
            tell("warning: the baseline is not comparable" + of + ": " + warning);
        }
        for (const LimitCheck& check : build.budget) {
            if (!check.passed()) {
                tell("over budget" + of + ": " + describeBreach(check) + " [" + check.name + "]");
                outcome = Outcome::CheckFailed;
            }
        }
    }
    return outcome;
}

Outcome runReport(const Arguments& arguments) {
    const DocumentOutput output(arguments);
    const Budget budget =
        arguments.has("--budget") ? readBudget(*arguments.text("--budget")) : Budget();
    const std::optional<Report> baseline =
        arguments.has("--baseline") ? std::optional(baselineOf(arguments)) : std::nullopt;
    const Grouping grouping = groupByMatch(arguments.recordings());
    const MatchOpener open = [&](const std::string& id) {
        return openMatch(std::ranges::find(grouping.matches, id, &MatchFiles::matchId)->files);
    };
    Survey survey = surveyOfInputs(arguments, grouping,
                                   arguments.has("--no-findings") ? ReportDepth::Details
                                                                  : ReportDepth::Findings);
    for (Report& build : survey.builds) {
        if (baseline) {
            build.comparison = compare(*baseline, build);
            build.comparison->baselineFile = *arguments.text("--baseline");
        }
        build.budget = checkBudgetWithCauses(budget, build, open);
    }
    output.write(renderedReport(survey, output));
    return outcomeOfSurvey(survey);
}

} // namespace

SYNCSCOPE_COMMAND(
    report,
    {.summary = "Report bandwidth and where it goes, compare builds, and enforce a budget",
     .operands = {"FILE", "Recordings, or folders of them; several matches are reported by build"},
     .options = {kDocumentOutputOption,
                 kDocumentFormatOption,
                 {"--baseline", "FILE", "A recording, folder or JSON report to compare with"},
                 {"--budget", "FILE.toml", "A file of limits; exits with 4 if one is exceeded"},
                 {"--no-findings", "", "Leave out the top findings, which take most of the time"},
                 kClientsOption,
                 kRoundOption,
                 kTicksOption,
                 kSecondsOption,
                 kForceOption},
     .examples =
         "  syncscope report match.syncdb\n"
         "  syncscope report match.syncdb --client 3 --seconds 60..120 -o report.html\n"
         "  syncscope report new.syncdb --baseline main.json --budget budget.toml -o report.md\n"
         "  syncscope report recordings/ --format csv",
     .run = runReport})

} // namespace syncscope::cli
