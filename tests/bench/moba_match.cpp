#include "bench/moba_match.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/error.hpp>

namespace syncscope::bench {

moba::MatchOptions matchOptionsOf(const Arguments& arguments, double usualSeconds) {
    const auto number = [&](const std::string& option, double usual, int least, int most) {
        const double value = arguments.number(option, usual);
        if (!(value >= least && value <= most)) {
            throw UsageError(option + " must be from " + std::to_string(least) + " to " +
                             std::to_string(most));
        }
        return value;
    };
    return {.seconds = number("--seconds", usualSeconds, 10, 86'400),
            .world = {.players = static_cast<int>(number("--players", 10, 2, moba::kMaxPlayers)),
                      .seed = static_cast<std::uint64_t>(number("--seed", 1, 0, INT32_MAX))},
            .links = {arguments.text("--link").value_or("broadband")}};
}

std::filesystem::path recordMatch(const moba::MatchOptions& options) {
    static int recorded = 0;
    const auto file = scratchFolder() / ("moba-" + std::to_string(++recorded) + ".syncdb");
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    moba::playMatch(options, [&](const SideInfo& side) { return &recorder.addSide(side); });
    if (const std::string problem = recorder.finish().problem; !problem.empty()) {
        throw Error(problem);
    }
    return file;
}

} // namespace syncscope::bench
