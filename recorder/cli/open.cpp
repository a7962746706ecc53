#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/inspector.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/triage.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

/// The inspector takes these as they are.
const std::vector<Option>& passedOptions() {
    static const std::vector<Option> list{
        {"--round", "N|NAME", "Start in this round or map"},
        {"--tick", "N", "Start at this tick"},
        {"--time", "TIME", "Start at this time, such as 12:30.25"},
        {"--mode", "tick|moment", "Show the layers of one tick, or of one moment"},
        {"--client", "ID", "Show this client's view, by number or name"},
        {"--entity", "ID", "Select this entity, by number or name"},
        {"--view", "map|3d", "Show the arena as a map (the default) or in 3D"},
        {"--mirror", "", "Use the other handedness in 3D"},
        {"--level", "IMAGE", "Lay this picture of the level under the map"},
        {"--level-bounds", "EDGES", "Where that picture's edges lie: LEFT,BOTTOM,RIGHT,TOP"},
        {"--show", "NAME,...", "Open these views or charts, by their names in the menus"},
        {"--screenshot", "OUT.png", "Save a picture of the window and exit"},
        {"--video", "OUT.gif|.mp4", "Save a video of the range and exit; needs ffmpeg"},
        {"--speed", "X", "The video's speed, from 0.05 to 16 (default 1)"},
        {"--size", "WxH", "The size of the window or the video, such as 1366x768"},
        {"--light", "", "Use the light colours"},
        kForceOption};
    return list;
}

std::vector<Option> openOptions() {
    std::vector<Option> list = passedOptions();
    list.insert(std::ranges::find(list, "--video", &Option::name),
                {{"--ticks", "A..B", "Select these ticks: 100..200, 100.. or ..200"},
                 {"--seconds", "A..B", "Select these seconds of the match"}});
    return list;
}

/// The range, and its start as the place to open at unless another is given.
void addRangeWords(const Arguments& arguments, const Match& match,
                   std::vector<std::string>& words) {
    const auto asked = arguments.range(match);
    if (!asked) {
        return;
    }
    const TimeRange range{std::max(asked->first, match.range().first),
                          std::min(asked->last, match.range().last)};
    words.push_back(fmt::format("--range={}..{}", range.first.time_since_epoch().count(),
                                range.last.time_since_epoch().count()));
    const Round& round = match.roundAt(range.first);
    if (round.ticks && !arguments.has("--tick")) {
        const Tick first = wholeTick(match.tickAt(range.first + Micros(1)));
        words.push_back(fmt::format(
            "--tick={}", std::clamp(first, round.ticks->first, round.ticks->last).value));
        words.push_back(fmt::format("--round={}", round.number));
    }
}

Outcome runOpen(const Arguments& arguments) {
    (void)arguments.integer("--tick");
    const bool ranged =
        arguments.has("--ticks") || arguments.has("--seconds") || arguments.has("--video");
    const bool isInbox = !ranged && TriageIndex::suits(arguments.files());
    const std::vector<std::filesystem::path> recordings =
        isInbox ? arguments.files() : arguments.recordings();
    const bool imported = std::ranges::any_of(recordings, isImportedCopy);
    std::vector<std::string> words;
    for (const Option& option : passedOptions()) {
        if (const auto value = arguments.text(option.name)) {
            words.push_back(std::string(option.name) + (option.value.empty() ? "" : "=" + *value));
        }
    }
    // Opening a long match takes a while, which is left to the window if it can be.
    if (!isInbox && (ranged || imported || arguments.has("--screenshot") ||
                     groupByMatch(recordings).matches.size() != 1)) {
        const Match match = arguments.round(openMatch(recordings));
        if (arguments.clients(match).size() > 1) {
            throw UsageError("open takes one --client");
        }
        std::ranges::for_each(match.problems(), tell);
        if (ranged) {
            addRangeWords(arguments, match, words);
        }
    }
    words.emplace_back("--");
    for (const std::filesystem::path& recording : recordings) {
        words.push_back(recording.string());
    }
    // Imported copies last only as long as this process.
    if (imported) {
        return runInspector(std::move(words));
    }
    becomeInspector(std::move(words));
}

} // namespace

SYNCSCOPE_COMMAND(open,
                  {.summary = "Open a match in the inspector, or make a picture or video of it",
                   .options = openOptions(),
                   .examples = "  syncscope open match.syncdb\n"
                               "  syncscope open reports/ --tick 8121 --client 3\n"
                               "  syncscope open match.syncdb --ticks 8100..8200 --video bug.gif",
                   .run = runOpen})

} // namespace syncscope::cli
