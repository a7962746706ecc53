#include "cli/commands.hpp"
#include "programs/console.hpp"
#include "programs/recording.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/samples/links.hpp>

#include <fmt/core.h>

#include <cstdio>

namespace syncscope::moba {
namespace {

double secondsPlayed(Stage& stage) {
    return static_cast<double>(stage.host().world().tick.value) * kTickSeconds;
}

std::string scoreboard(Stage& stage, const MatchOptions& options) {
    World& world = stage.host().world();
    const auto& [kills, towers] = world.score;
    std::string text = fmt::format("After {:g} s, blue to red: kills {} to {}, towers {} to {}\n\n"
                                   "player  team  level  kills  deaths  corrections  link\n",
                                   secondsPlayed(stage), kills[0], kills[1], towers[0], towers[1]);
    for (Seat& seat : stage.seats()) {
        const Hero& hero = world.champion(heroOf(seat.id()))->hero;
        text += fmt::format("{:>6}  {:<4}  {:>5}  {:>5}  {:>6}  {:>11}  {}\n", hero.player,
                            nameOf(hero.body.team), hero.level, hero.kills, hero.deaths,
                            seat.client().stats().corrections,
                            recorder::printable(samples::linkOf(options.links, hero.player - 1)));
    }
    return text;
}

} // namespace

Exit runMatch(const Arguments& args) {
    Recording recording(args);
    const std::unique_ptr<Stage> stage =
        stageMatch(args.match, [&](const SideInfo& side) { return recording.addSide(side); });
    while (!stage->isOver() && !stopRequested()) {
        stage->run(kChoreInterval);
        recording.tend();
        showProgress(
            fmt::format("playing: {:.0f}%", 100 * secondsPlayed(*stage) / args.match.seconds));
    }
    stage->finish();
    const Exit exit = recording.finish();
    showProgress("");
    std::fputs(scoreboard(*stage, args.match).c_str(), stdout);
    return exit;
}

} // namespace syncscope::moba
