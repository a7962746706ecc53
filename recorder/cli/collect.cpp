#include "cli/arguments.hpp"
#include "cli/collect_options.hpp"
#include "cli/console.hpp"

#ifdef SYNCSCOPE_COLLECT
#include "fleet/collect/http_server.hpp"

#include <fmt/format.h>

#include <thread>
#endif

namespace syncscope::cli {
namespace {

#ifdef SYNCSCOPE_COLLECT

recorder::collect::Limits limitsOf(const Arguments& arguments) {
    recorder::collect::Limits limits;
    const auto set = [&]<class T>(std::string_view option, T& limit, double least,
                                  double unit = 1) {
        if (const auto value = numberWithin(arguments, option, least, unit > 1 ? 1e12 : 1e6)) {
            limit = T(*value * unit);
        }
    };
    constexpr auto kMegabyte = static_cast<double>(recorder::collect::kMegabyte);
    set("--max-upload", limits.uploadBytes, 0.001, kMegabyte);
    set("--max-player", limits.playerBytes, 0, kMegabyte);
    set("--min-free", limits.freeBytes, 0, kMegabyte);
    if (arguments.has("--max-disk")) {
        set("--max-disk", limits.folderBytes.emplace(), 0.001, kMegabyte);
    }
    set("--max-rate", limits.requestRate, 0.001);
    set("--max-player-rate", limits.playerRequestRate, 0.001);
    set("--max-connections", limits.connections, 1);
    set("--max-per-address", limits.connectionsOfAddress, 1);
    auto seconds = limits.timeout.count();
    set("--timeout", seconds, 1);
    limits.timeout = std::chrono::seconds(seconds);
    return limits;
}

recorder::collect::ListenOptions listenOptionsOf(const Arguments& arguments) {
    if (arguments.has("--cert") != arguments.has("--key")) {
        throw UsageError("HTTPS needs both --cert and --key");
    }
    const std::int64_t port = arguments.integer("--port").value_or(8470);
    if (port < 0 || port > UINT16_MAX) {
        throw UsageError("--port needs a number from 0 to 65535");
    }
    return {.address = arguments.text("--listen").value_or("127.0.0.1"),
            .port = static_cast<std::uint16_t>(port),
            .certificate = arguments.text("--cert").value_or(""),
            .key = arguments.text("--key").value_or("")};
}

Outcome runCollect(const Arguments& arguments) {
    using namespace recorder::collect;
    if (arguments.operands().size() != 1) {
        throw UsageError("collect takes one folder");
    }
    const ListenOptions listen = listenOptionsOf(arguments);
    const Limits limits = limitsOf(arguments);
    const std::string secret = readTokenFile(neededOption(arguments, "--token-file"));
    const bool isLocal = isLoopback(listen.address);
    if (secret.size() < kLeastSecretBytes) {
        const std::string message =
            fmt::format("a secret of under {} characters serves only on loopback, and for no "
                        "player's token; {}",
                        kLeastSecretBytes, kHowToMakeSecret);
        isLocal ? tell(message) : throw Error(message);
    }
    if (!isLocal && listen.certificate.empty()) {
        tell("without --cert and --key, tokens and recordings travel unencrypted");
    }
    Collector collector(arguments.files().front(), secret, limits, tell);
    const HttpServer server(collector, listen);
    print(fmt::format("Listening on {}\n", server.url()));
    // A signal ends the process at once, which loses nothing that was acknowledged.
    while (true) {
        std::this_thread::sleep_for(std::chrono::seconds(1));
        try {
            collector.maintain();
        } catch (const std::filesystem::filesystem_error& error) {
            tell(error.what());
        }
    }
}

#else
constexpr auto runCollect = refuseWithoutCollector;
#endif

} // namespace

SYNCSCOPE_COMMAND(
    collect,
    {.summary = "Take recordings, clips and JSON Lines over HTTP, and file them by match",
     .operands = {"FOLDER", "Where to keep them, in a subfolder for each match", false},
     .options = {{"--token-file", "FILE",
                  "The secret that senders need, and that signs players' tokens"},
                 {"--port", "P", "The default is 8470, and 0 takes any that is free"},
                 {"--listen", "ADDRESS", "The default is 127.0.0.1; 0.0.0.0 or :: takes all"},
                 {"--cert", "FILE", "Serve HTTPS with this certificate chain, in PEM"},
                 {"--key", "FILE", "The certificate's key, in PEM"},
                 {"--max-upload", "MB", "Of one request, also when unpacked (256)"},
                 {"--max-player", "MB", "Of one player's files in one match (128)"},
                 {"--max-disk", "MB", "Of the whole folder (no limit)"},
                 {"--min-free", "MB", "To leave free on the disk (500)"},
                 {"--max-rate", "N", "Requests a second with the full token (2000)"},
                 {"--max-player-rate", "N", "Requests a second of each player (10)"},
                 {"--max-connections", "N", "At once (1000)"},
                 {"--max-per-address", "N", "Connections at once from one address (250)"},
                 {"--timeout", "SECONDS",
                  "For a request's headers, and each 40 kB of its body (10)"}},
     .examples = "  openssl rand -hex 32 > secret\n"
                 "  syncscope collect matches --port 8470 --token-file secret",
     .run = runCollect})

} // namespace syncscope::cli
