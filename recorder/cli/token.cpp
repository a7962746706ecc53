#include "cli/arguments.hpp"
#include "cli/collect_options.hpp"
#include "cli/console.hpp"

#ifdef SYNCSCOPE_COLLECT
#include "fleet/collect/token.hpp"
#include "store/system.hpp"
#endif

namespace syncscope::cli {
namespace {

#ifdef SYNCSCOPE_COLLECT

Outcome runToken(const Arguments& arguments) {
    using namespace recorder::collect;
    if (arguments.operands().size() != 1 || arguments.operands()[0].empty()) {
        throw UsageError("a token is for one match");
    }
    const Player player{arguments.operands()[0], neededOption(arguments, "--client")};
    const double seconds = numberWithin(arguments, "--expires-in", 1, 366 * 86400).value_or(7200);
    const std::string secret = readTokenFile(neededOption(arguments, "--token-file"));
    print(mintToken(secret, player, recorder::unixNow() + fromSeconds(seconds)) + "\n");
    return Outcome::Done;
}

#else
constexpr auto runToken = refuseWithoutCollector;
#endif

} // namespace

SYNCSCOPE_COMMAND(
    token, {.summary = "Make a token with which one player can upload its side of one match",
            .operands = {"MATCH", "The match's id", false},
            .options = {{"--client", "ID", "The player's client, by number or name"},
                        {"--token-file", "FILE", "The collector's secret"},
                        {"--expires-in", "SECONDS", "How long it is good for (7200)"}},
            .examples = "  syncscope token 7f3a --client 3 --token-file secret > player.token",
            .run = runToken})

} // namespace syncscope::cli
