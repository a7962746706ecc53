#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/document_output.hpp"

#include <syncscope/recorder/internal/triage.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

/// A trend holds of bugs. A class holds of any group in the newest build.
bool groupIs(const FindingGroup& group, std::string_view word) {
    const GroupTrend trend = group.trend;
    // A bug that returns is new to whoever marked it as fixed.
    const bool hasTrend =
        word == trendName(trend) || (word == "new" && trend == GroupTrend::Returned);
    return (group.isAlarming() && hasTrend) ||
           (group.needsAttention() && group.isInNewestBuild && word == className(group.causeClass));
}

std::vector<std::string> gateWords(const Arguments& arguments) {
    constexpr std::array<std::string_view, 6> kWords{"new", "worse",   "returned",
                                                     "bug", "suspect", "cheat"};
    std::vector<std::string> words;
    for (const std::string& word : arguments.list("--fail-on")) {
        if (std::ranges::count(kWords, words.emplace_back(lowerCase(word))) == 0) {
            throw UsageError(fmt::format(
                "--fail-on {}: the choices are new, worse, returned, bug, suspect and cheat",
                excerpt(word)));
        }
    }
    return words;
}

/// Returns whether any was asked for.
bool setStatuses(const Arguments& arguments, TriageIndex& index, const Triage& triage) {
    std::vector<std::pair<const FindingGroup*, GroupStatus>> asked;
    for (const auto& [option, status] :
         {std::pair("--known", GroupStatus::Known), std::pair("--fixed", GroupStatus::Fixed),
          std::pair("--reopen", GroupStatus::Open)}) {
        for (const std::string& fingerprint : arguments.texts(option)) {
            const auto group =
                std::ranges::find(triage.groups, fingerprint, &FindingGroup::fingerprint);
            if (group == triage.groups.end()) {
                throw UsageError(fmt::format("{}: no group has the fingerprint {}", option,
                                             excerpt(fingerprint)));
            }
            asked.emplace_back(&*group, status);
        }
    }
    for (const auto& [group, status] : asked) {
        index.setStatus(*group, status);
    }
    return !asked.empty();
}

Outcome outcomeOfTriage(const Triage& triage, const std::vector<std::string>& gate) {
    Outcome outcome = Outcome::Done;
    if (!triage.unreadable.empty()) {
        tell(triage.unreadable.size() == 1
                 ? "left out: " + triage.unreadable[0]
                 : fmt::format("left out: {}, and {} more", triage.unreadable[0],
                               triage.unreadable.size() - 1));
        outcome = Outcome::Incomplete;
    }
    if (gate.empty()) {
        return outcome;
    }
    if (triage.builds.empty()) {
        throw Error("--fail-on: there is no match to judge");
    }
    // A gate's report often goes to a file that nobody reads while it passes.
    for (const std::string& note : triage.notes) {
        tell("--fail-on: " + note);
    }
    const std::string newest = buildText(triage.builds.back().build);
    for (const FindingGroup& group : triage.groups) {
        if (std::ranges::any_of(gate, [&](const auto& word) { return groupIs(group, word); })) {
            tell(fmt::format("--fail-on: {} ({}, {}) in {}; to see it: {}", group.fingerprint,
                             className(group.causeClass), trendName(group.trend), newest,
                             group.examples.front().moment.command));
            outcome = Outcome::CheckFailed;
        }
    }
    if (outcome != Outcome::CheckFailed && triage.newestLacksSides) {
        throw Error(fmt::format("--fail-on: {} cannot be judged, as none of its matches has the "
                                "server's and clients' files that an earlier build has",
                                newest));
    }
    return outcome;
}

Outcome runTriage(const Arguments& arguments) {
    const DocumentOutput output(arguments);
    const std::vector<std::string> gate = gateWords(arguments);
    const TriageView view{arguments.list("--builds"), arguments.has("--client-builds")};
    const std::vector<std::filesystem::path> inputs = arguments.files();
    for (const std::filesystem::path& input : inputs) {
        if (std::error_code unknown; !std::filesystem::exists(input, unknown)) {
            throw Error(input.string() + ": there is no such file or folder");
        }
    }
    const bool readsOnly = std::ranges::any_of(inputs, TriageIndex::isIndex);
    if (readsOnly && (inputs.size() > 1 || arguments.has("--index") || arguments.has("--again"))) {
        throw UsageError(
            "an index in place of a folder is not updated, so name nothing else to read");
    }

    const std::filesystem::path place =
        readsOnly ? inputs[0]
                  : std::filesystem::path(arguments.text("--index").value_or(
                        TriageIndex::usualPlace(inputs[0]).string()));
    TriageIndex index(place);
    if (std::error_code absent; std::filesystem::equivalent(place, output.file(), absent)) {
        throw UsageError("-o names the index");
    }
    const UpdateCounts counts = readsOnly
                                    ? UpdateCounts()
                                    : index.update(inputs, {.again = arguments.has("--again"),
                                                            .progress = showProgress("Analysing")});
    Triage triage = index.read(view);
    if (setStatuses(arguments, index, triage)) {
        triage = index.read(view);
    }
    std::ranges::copy(counts.notes, std::back_inserter(triage.notes));
    output.write(output.form() == "json"  ? toJson(triage, counts.analysed)
                 : output.form() == "csv" ? toCsv(triage)
                                          : output.rendered(toDocument(triage)));
    return outcomeOfTriage(triage, gate);
}

} // namespace

SYNCSCOPE_COMMAND(
    triage,
    {.summary = "Diagnose many matches, and group their bugs by cause and build",
     .operands = {"FOLDER", "Folders of recordings, searched at any depth; or an index to read",
                  false},
     .options = {kDocumentOutputOption,
                 kDocumentFormatOption,
                 {"--index", "FILE", "Where results are kept; triage.sqlite in the first folder"},
                 {"--fail-on", "WHAT",
                  "Exit with 4 if the newest build has a bug that is new, worse or returned, or "
                  "any bug, suspect or cheat",
                  true},
                 {"--builds", "A,B", "Only these builds, oldest first", true},
                 {"--client-builds", "", "Go by each player's build label, not the server's"},
                 {"--known", "FINGERPRINT", "Mark a group as known; it no longer counts as new",
                  true},
                 {"--fixed", "FINGERPRINT", "Mark a group as fixed; a later build brings it back",
                  true},
                 {"--reopen", "FINGERPRINT", "Take such a mark away", true},
                 {"--again", "", "Also analyse the matches that have not changed"},
                 kForceOption},
     .examples = "  syncscope triage reports/\n"
                 "  syncscope triage reports/ -o triage.html\n"
                 "  syncscope triage nightly/ --fail-on new,worse\n"
                 "  syncscope triage reports/ --fixed rules-diverge/player/vz",
     .run = runTriage})

} // namespace syncscope::cli
