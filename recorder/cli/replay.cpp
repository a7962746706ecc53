#include "cli/console.hpp"
#include "cli/replay_output.hpp"
#include "replay/match_steps.hpp"
#include "replay/repro_file.hpp"

#include <syncscope/recorder/internal/rounds.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using namespace recorder;

constexpr double kLongestTimeoutSeconds = 86'400;
constexpr std::int64_t kMostNeighbours = 1000;

replay::ReplayOptions replayOptionsAsked(const Arguments& arguments) {
    if (arguments.program().empty()) {
        throw UsageError("name the program after --, as in 'syncscope replay FILE -- ./step'");
    }
    replay::ReplayOptions options{.command = arguments.program(),
                                  .strict = arguments.has("--strict"),
                                  .runsFreely = arguments.has("--free")};
    if (const auto seconds = arguments.number("--timeout")) {
        if (!(*seconds > 0 && *seconds <= kLongestTimeoutSeconds)) {
            throw UsageError(fmt::format("--timeout takes more than 0 and up to {} seconds",
                                         kLongestTimeoutSeconds));
        }
        options.patience = std::chrono::ceil<std::chrono::milliseconds>(fromSeconds(*seconds));
    }
    return options;
}

ReplayReport replayRepro(const Arguments& arguments, replay::ReplayOptions options) {
    if (arguments.operands().size() > 1) {
        throw UsageError("a repro file is replayed by itself, without other files");
    }
    for (const char* const option : {"--client", "--round", "--ticks", "--neighbours"}) {
        if (arguments.has(option)) {
            throw UsageError(fmt::format("{} applies to recordings, not to a repro file", option));
        }
    }
    LineReader lines(arguments.files().front());
    replay::Repro repro = replay::readRepro(lines);
    ReplayReport report{.game = std::move(repro.game), .unknown = std::move(repro.unknown)};
    options.fewSteps = true;
    options.findingField = std::move(repro.findingField);
    replay::Replayer replayer(report.game, options);
    replayer.run(repro.steps);
    report.sides = std::move(replayer).finish();
    return report;
}

ReplayReport replayMatch(const Arguments& arguments, const Match& match,
                         const replay::ReplayOptions& options) {
    replay::StepScope scope{.clients = arguments.clients(match),
                            .ticks = arguments.ticks(match),
                            .progress = showProgress("Replaying")};
    if (const auto count = arguments.integer("--neighbours")) {
        if (*count < 0 || *count > kMostNeighbours) {
            throw UsageError(fmt::format("--neighbours takes 0 to {}", kMostNeighbours));
        }
        scope.neighbours = static_cast<std::size_t>(*count);
    }
    ReplayReport report{.game = replay::gameOf(match), .hasRounds = hasSeveralRounds(match)};
    replay::Replayer replayer(report.game, options);
    report.unknown = replay::forEachStepBatch(
        match, scope, [&](std::span<const replay::Step> steps) { replayer.run(steps); });
    report.sides = std::move(replayer).finish();
    return report;
}

std::string whyNoVerdict(const replay::StepCounts& counts) {
    if (!counts.vitalUnanswered.empty()) {
        return "the program's answers lack " + counts.vitalUnanswered;
    }
    return counts.doubtful() > 0 ? "half or more of its steps that ran differ, but each may have "
                                   "been disturbed; --strict counts them"
           : counts.leftOut.empty() ? "these files show none of its steps"
                                    : "all of its steps are left out";
}

Outcome runReplay(const Arguments& arguments) {
    const Format format = arguments.format();
    const std::size_t against =
        arguments.choice("--against", {kReplaySides.begin(), kReplaySides.end()}).value_or(0);
    const replay::ReplayOptions options = replayOptionsAsked(arguments);
    std::optional<Match> match;
    if (std::ranges::none_of(arguments.files(), replay::isReproFile)) {
        match = arguments.round(openMatch(arguments.recordings()));
    }
    ReplayReport report =
        match ? replayMatch(arguments, *match, options) : replayRepro(arguments, options);
    report.ranFreely = options.runsFreely;
    print(replayText(report, format));

    const Outcome outcome = match ? outcomeOf(*match) : Outcome::Done;
    const replay::StepCounts& counts = report.sides[against].counts;
    if (counts.agreement() == replay::Agreement::Unknown) {
        throw Error(
            fmt::format("no verdict on the {}: {}", kReplaySides[against], whyNoVerdict(counts)));
    }
    return counts.agreement() == replay::Agreement::Differs ? Outcome::CheckFailed
           : arguments.has("--bisect")                      ? Outcome::Done
                                                            : outcome;
}

} // namespace

SYNCSCOPE_COMMAND(
    replay,
    {.summary = "Run the game's step function, a PROGRAM after --, against what was recorded",
     .operands = {.help = "Recordings of one match, folders of them, logs, or one repro file"},
     .options = {{"--against", "SIDE",
                  "server (the default) or client: which decides the exit code"},
                 {"--bisect", "", "Exit with 125 without a verdict, and never with 3"},
                 {"--free", "", "Also run on from the program's own answers, and show the drift"},
                 {"--strict", "", "Count a difference even where something else may explain it"},
                 {"--neighbours", "N", "How many of the nearest entities to send with a step (4)"},
                 {"--timeout", "SECONDS", "How long the program may take over an answer (10)"},
                 kFormatOption,
                 kClientsOption,
                 kRoundOption,
                 kTicksOption},
     .examples = "  syncscope replay match.syncdb -- build/game --replay\n"
                 "  syncscope replay drag.json --against client -- node step.js\n"
                 "  syncscope replay match.syncdb --bisect -- build/game --replay",
     .run = runReplay,
     .runsProgram = true})

} // namespace syncscope::cli
