#include "cli/analyze_output.hpp"
#include "cli/console.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

constexpr std::int64_t kFindingsInFull = 5;

std::vector<CauseClass> classesAsked(const Arguments& arguments) {
    std::vector<CauseClass> classes;
    for (const std::string& word : arguments.list("--class")) {
        const auto named = parseClass(lowerCase(word));
        if (!named) {
            throw UsageError(fmt::format(
                "--class {}: the classes are network, expected, bug, suspect, cheat and unknown",
                excerpt(word)));
        }
        classes.push_back(*named);
    }
    return classes;
}

/// The classes and causes of --fail-on. A cause counts whether it is proven or suspected.
struct FailOn {
    std::vector<CauseClass> classes;
    std::vector<Cause> causes;

    [[nodiscard]] bool empty() const { return classes.empty() && causes.empty(); }
    [[nodiscard]] bool holds(const Finding& finding) const {
        return std::ranges::count(classes, classOf(finding)) > 0 ||
               std::ranges::count(causes, finding.cause) > 0;
    }
};

FailOn failOnAsked(const Arguments& arguments) {
    FailOn failOn;
    for (const std::string& word : arguments.list("--fail-on")) {
        if (const auto named = parseClass(lowerCase(word))) {
            failOn.classes.push_back(*named);
        } else if (const auto cause = parseCause(lowerCase(word))) {
            failOn.causes.push_back(*cause);
        } else {
            throw UsageError(
                fmt::format("--fail-on {}: name a class (network, expected, bug, "
                            "suspect, cheat, unknown) or a cause, such as rules-diverge",
                            excerpt(word)));
        }
    }
    return failOn;
}

/// The clients and ticks that were asked for.
DiagnosisOptions scopeAsked(const Arguments& arguments, const Match& match) {
    DiagnosisOptions options{.clients = arguments.clients(match), .ticks = arguments.ticks(match)};
    std::optional<TimeRange> range = arguments.has("--ticks") || arguments.has("--seconds")
                                         ? arguments.range(match)
                                         : std::nullopt;
    if (const auto number = arguments.integer("--mark")) {
        if (range || arguments.has("--round")) {
            throw UsageError("give --mark or a range, not both");
        }
        const MatchMark mark = markNumbered(match, *number);
        range = timeAround(mark);
        if (options.clients.empty() && mark.client != kNoClient) {
            options.clients = {mark.client};
        }
    }
    options.time = options.ticks ? std::nullopt : range;
    return options;
}

Chain chainAsked(const Arguments& arguments, const Match& match, const DiagnosisOptions& scope) {
    if (scope.clients.size() != 1) {
        throw UsageError("--intent needs one --client");
    }
    const ClientId client = scope.clients.front();
    const IntentSeq sequence{*arguments.integer("--intent")};
    // Numbers may start again with each connection, so the ticks choose among them.
    const TimeRange range = scope.ticks ? TimeRange{match.timeOfTick(scope.ticks->first),
                                                    match.timeOfTick(scope.ticks->last + 1)}
                                        : scope.time.value_or(match.range());
    const auto named = [&](const auto& each) {
        return each.client == client && each.sequence == sequence;
    };
    for (const Side& side : match.sides()) {
        const bool theirs = side.info.role == SideRole::Server || side.info.client == client;
        const auto made = theirs ? match.first<Intent>(side.id, range, named) : nullptr;
        const auto applied =
            theirs && !made ? match.first<IntentApplied>(side.id, range, named) : nullptr;
        if (made || applied) {
            const MatchTime time = side.clock.toMatch(made ? made->time : applied->time);
            return chainOf(match, {client, made ? made->epoch : applied->epoch, sequence}, time)
                .value();
        }
    }
    throw Error(fmt::format("no side has a record of intent {} of client {}{}", sequence.value,
                            match.names().of(client),
                            scope.ticks || scope.time ? " in that range" : ""));
}

std::vector<JudgedAction> verdictsAsked(const Match& match, const DiagnosisOptions& scope) {
    if (!match.server()) {
        throw Error("verdicts are the server's records; add the server's file");
    }
    if (scope.clients.size() > 1) {
        throw UsageError("--verdicts takes one --client at most");
    }
    std::vector<JudgedAction> actions;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        if (const auto ticks = scope.time
                                   ? ticksDuring(round, *scope.time)
                                   : scope.ticks.value_or(each.ticks.value_or(TickRange()))) {
            std::ranges::move(
                judgedActions(round, *ticks, scope.clients.empty() ? kNoClient : scope.clients[0]),
                std::back_inserter(actions));
        }
    }
    return actions;
}

Outcome runAnalyze(const Arguments& arguments) {
    const Format format = arguments.format();
    const FailOn failing = failOnAsked(arguments);
    const std::vector<CauseClass> classes = classesAsked(arguments);
    const std::int64_t inFull = arguments.integer("--top").value_or(kFindingsInFull);
    const bool chain = arguments.has("--intent");
    const bool verdicts = arguments.has("--verdicts");
    if (inFull < 0) {
        throw UsageError("--top cannot be negative");
    }
    if ((chain && verdicts) || ((chain || verdicts) && (!failing.empty() || !classes.empty()))) {
        throw UsageError(
            "--intent and --verdicts go with neither each other, --class nor --fail-on");
    }
    const auto hidden = [&](CauseClass each) {
        return !classes.empty() && std::ranges::count(classes, each) == 0;
    };
    if (std::ranges::any_of(failing.classes, hidden) ||
        std::ranges::any_of(failing.causes, [&](Cause each) { return hidden(classOf(each)); })) {
        throw UsageError(
            "--class leaves out what --fail-on looks for, so that check could never fail");
    }

    const Match match = arguments.round(openMatch(arguments.recordings()));
    DiagnosisOptions options = scopeAsked(arguments, match);
    if (chain || verdicts) {
        print(chain ? chainText(match, chainAsked(arguments, match, options), format)
                    : verdictsText(match, verdictsAsked(match, options), format));
        return outcomeOf(match);
    }
    options.classes = classes;
    options.progress = showProgress("Analysing");
    const Diagnosis diagnosis = diagnose(match, options);
    print(diagnosisText(match, diagnosis, format, static_cast<std::size_t>(inFull)));

    const Outcome outcome = outcomeOf(match);
    const auto failed = std::ranges::find_if(
        diagnosis.findings, [&](const Finding& each) { return failing.holds(each); });
    if (failed == diagnosis.findings.end()) {
        return outcome;
    }
    tell(fmt::format("--fail-on: found {} ({})", causeName(failed->cause),
                     className(classOf(*failed))));
    return Outcome::CheckFailed;
}

} // namespace

SYNCSCOPE_COMMAND(
    analyze,
    {.summary = "Name the cause of each correction and glitch, with the evidence",
     .options = {kFormatOption,
                 kClientsOption,
                 kRoundOption,
                 kTicksOption,
                 kSecondsOption,
                 {"--mark", "N", "Only the seconds around this mark, as 'info' numbers them"},
                 {"--class", "CLASS",
                  "Only network, expected, bug, suspect, cheat or unknown findings", true},
                 {"--top", "N", "How many findings a table tells in full (5)"},
                 {"--fail-on", "CLASS", "Exit with 4 on a finding of this class or cause", true},
                 {"--intent", "N",
                  "Instead, follow this intent of one client from input to screen"},
                 {"--verdicts", "", "Instead, show each rewound hit or miss from every side"}},
     .examples = "  syncscope analyze reports/ --mark 1\n"
                 "  syncscope analyze match.syncdb --fail-on bug,cheat\n"
                 "  syncscope analyze match.syncdb --client 3 --intent 812\n"
                 "  syncscope analyze match.syncdb --client 3 --ticks 8100..8130 --verdicts",
     .run = runAnalyze})

} // namespace syncscope::cli
