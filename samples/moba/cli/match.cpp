#include "cli/commands.hpp"
#include "cli/scoreboard.hpp"
#include "programs/console.hpp"
#include "programs/recording.hpp"

#include <syncscope/moba/rules.hpp>

#include <cstdio>

namespace syncscope::moba {

Exit runMatch(const Arguments& args) {
    Recording recording(args);
    const std::unique_ptr<GameLoop> loop =
        setUpMatch(args.match, [&](const SideInfo& side) { return recording.addSide(side); });
    while (!loop->isOver() && !stopRequested()) {
        loop->run(kPollInterval);
        recording.poll();
        const auto percent =
            100 * loop->gameServer().world().tick.value / ticksIn(args.match.seconds);
        showProgress("playing: " + std::to_string(percent) + '%');
    }
    loop->finish();
    const Exit exit = recording.finish();
    showProgress("");
    std::fputs(scoreboard(*loop, args).c_str(), stdout);
    return exit;
}

} // namespace syncscope::moba
