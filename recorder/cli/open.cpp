#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/inspector.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>

#include <algorithm>

namespace syncscope::cli {
namespace {

Outcome runOpen(const Arguments& arguments) {
    // Mistakes are told here, where no display is needed to tell them.
    (void)arguments.integer("--tick");
    const std::vector<std::filesystem::path> recordings = arguments.recordings();
    const recorder::Match match = arguments.round(openMatch(recordings));
    if (arguments.clients(match).size() > 1) {
        throw UsageError("open takes one --client");
    }
    std::ranges::for_each(match.problems(), tell);

    std::vector<std::string> words;
    for (const char* const option : {"--round", "--tick", "--client", "--entity", "--screenshot"}) {
        if (const auto value = arguments.text(option)) {
            words.insert(words.end(), {option, *value});
        }
    }
    if (arguments.has("--force")) {
        words.emplace_back("--force");
    }
    words.emplace_back("--");
    words.insert(words.end(), recordings.begin(), recordings.end());
    // Imported copies last only as long as this process.
    if (std::ranges::any_of(recordings, recorder::isImportedCopy)) {
        return runInspector(std::move(words));
    }
    becomeInspector(std::move(words));
}

} // namespace

SYNCSCOPE_COMMAND(open,
                  {.summary = "Open a match in the inspector",
                   .options = {{"--round", "N|NAME", "Start in this round or map"},
                               {"--tick", "N", "Start at this tick"},
                               {"--client", "ID", "Show this client's view, by number or name"},
                               {"--entity", "ID", "Select this entity, by number or name"},
                               {"--screenshot", "OUT.png", "Save a picture of the window and exit"},
                               kForceOption},
                   .examples = "  syncscope open match.syncdb\n"
                               "  syncscope open reports/ --tick 8121 --client 3",
                   .run = runOpen})

} // namespace syncscope::cli
