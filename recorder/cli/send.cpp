#include "cli/arguments.hpp"
#include "cli/collect_options.hpp"
#include "cli/console.hpp"

#ifdef SYNCSCOPE_COLLECT
#include "fleet/collect/sender.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#endif

namespace syncscope::cli {
namespace {

#ifdef SYNCSCOPE_COLLECT

Outcome runSend(const Arguments& arguments) {
    using namespace recorder::collect;
    SendOptions options{.url = neededOption(arguments, "--to"),
                        .tokenFile = neededOption(arguments, "--token-file"),
                        .authorities = arguments.text("--ca-file").value_or(""),
                        .follow = arguments.has("--follow"),
                        .matchId = arguments.text("--match-id").value_or(""),
                        .client = arguments.text("--client").value_or(""),
                        .tell = tell};
    if (const auto seconds = numberWithin(arguments, "--retry", 0, 1e9);
        seconds || !options.follow) {
        options.patience = fromSeconds(seconds.value_or(20));
    }
    std::uint64_t failed = 0;
    Outcome outcome = Outcome::Done;
    sendFiles(arguments.files(), options, [&](const SentFile& sent) {
        const Receipt& receipt = sent.receipt;
        const std::string name = sent.file.string();
        if (!sent.error.empty() || !receipt.setAside.empty()) {
            tell(!sent.error.empty()
                     ? sent.error
                     : fmt::format("{}: it does not fit the match's other recordings, and is set "
                                   "aside as {}: {}",
                                   name, receipt.file, receipt.setAside));
            ++failed;
            return;
        }
        print(recorder::printable(fmt::format("{}: {} as {}", name,
                                              receipt.gained ? "stored" : "already stored",
                                              receipt.file)) +
              "\n");
        if (!receipt.finished) {
            tell(name +
                 ": the recording is incomplete; if it grows, send it again or use --follow");
            outcome = Outcome::Incomplete;
        }
    });
    if (failed > 0) {
        throw Error(recorder::counted(failed, "file") + " did not reach a match");
    }
    return outcome;
}

#else
constexpr auto runSend = refuseWithoutCollector;
#endif

} // namespace

SYNCSCOPE_COMMAND(
    send,
    {.summary =
         "Upload recordings, clips and JSON Lines to a collector, also while they are written",
     .operands = {"FILE", "Recordings, clips, JSON Lines, or folders of them", false},
     .options = {{"--to", "URL", "The collector"},
                 {"--token-file", "FILE", "The collector's secret, or a player's token"},
                 {"--follow", "", "Ship recordings as they grow; watch a folder until interrupted"},
                 {"--ca-file", "FILE", "Trust this certificate or CA, in PEM, and no other"},
                 {"--retry", "SECONDS",
                  "How long to wait for the collector (20; with --follow, for ever)"},
                 {"--match-id", "ID", "For JSON Lines that name no match"},
                 {"--client", "ID", "For a client's JSON Lines that name no client"}},
     .examples = "  syncscope send clips/ --to http://127.0.0.1:8470 --token-file secret\n"
                 "  syncscope send server.syncdb --follow --to https://collector.example:8470 "
                 "--token-file secret",
     .run = runSend})

} // namespace syncscope::cli
