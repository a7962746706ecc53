#include "cli/commands.hpp"
#include "cli/scoreboard.hpp"
#include "programs/console.hpp"
#include "programs/recording.hpp"

#include <syncscope/moba/rules.hpp>

#include <cstdio>

namespace syncscope::moba {

Exit runMatch(const Arguments& args) {
    Recording recording(args);
    const std::unique_ptr<Stage> stage =
        stageMatch(args.match, [&](const SideInfo& side) { return recording.addSide(side); });
    while (!stage->isOver() && !stopRequested()) {
        stage->run(kChoreInterval);
        recording.tend();
        const auto percent = 100 * stage->host().world().tick.value / ticksIn(args.match.seconds);
        showProgress("playing: " + std::to_string(percent) + '%');
    }
    stage->finish();
    const Exit exit = recording.finish();
    showProgress("");
    std::fputs(scoreboard(*stage, args).c_str(), stdout);
    return exit;
}

} // namespace syncscope::moba
