#include "programs/arguments.hpp"

#include "programs/console.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/samples/links.hpp>
#include <syncscope/schema/error.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <numeric>

namespace syncscope::moba {
namespace {

constexpr double kDaySeconds = 86'400;

/// By Program.
constexpr std::array kExamples{
    "  syncscope-moba match --seconds 120 --link wifi --link mobile --record match.syncdb\n",
    "  syncscope-moba server --tickets tickets --record server.syncdb\n",
    "  syncscope-moba bots tickets --except 1\n",
    "  syncscope-moba play tickets/player-1.ticket --link mobile\n",
    "  syncscope replay match.syncdb -- syncscope-moba replay\n"};

/// Unlike CLI::Range, it refuses NaN and names the range plainly.
CLI::Validator between(double least, double most) {
    return {[=](const std::string& text) {
                char* end = nullptr;
                const double number = std::strtod(text.c_str(), &end);
                const bool fits = !text.empty() && *end == 0 && number >= least && number <= most;
                return fits ? "" : fmt::format("\"{}\" is not from {} to {}", text, least, most);
            },
            ""};
}

template <class Value>
void addNumber(CLI::App& app, const char* name, Value& value, double least, double most,
               const char* help) {
    app.add_option(name, value, help)->check(between(least, most))->type_name("N");
}

void addMillis(CLI::App& app, const char* name, Micros& value, double most, const char* help) {
    app.add_option_function<double>(
           name, [&value](double ms) { value = fromSeconds(ms / 1000); }, help)
        ->check(between(0, most))
        ->type_name("MS");
}

/// `names` are those of the enumerators, in order.
template <class Enum>
void addChoice(CLI::App& app, const char* name, Enum& value, const std::vector<std::string>& names,
               const char* help) {
    const auto choose = [&value, names](const std::string& text) {
        value = static_cast<Enum>(std::ranges::find(names, text) - names.begin());
    };
    app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(names));
}

void addOffSwitch(CLI::App& app, const char* name, bool& value, const char* help) {
    app.add_flag_callback(name, [&value] { value = false; }, help);
}

CLI::App& addProgram(CLI::App& app, Arguments& args, Program program, const char* name,
                     const char* help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.footer(std::string("Examples:\n") + kExamples[static_cast<std::size_t>(program)]);
    command.callback([&args, program] { args.program = program; });
    addNumber(command, "--seconds", args.match.seconds, kTickSeconds, kDaySeconds,
              program == Program::Match ? "How long to play" : "Stop after this long");
    command.add_option("--record", args.record, "Record into this file")->type_name("OUT.syncdb");
    command.add_option("--build", args.match.buildLabel, "The build label to record")
        ->type_name("LABEL");
    command.add_flag("--force", args.force, "Overwrite files");
    addNumber(command, "--seed", args.match.world.seed, 0, 1e15,
              "Seeds the game, the bots and the links (default 1)");
    return command;
}

void addServerOptions(CLI::App& app, MatchOptions& match) {
    app.option_defaults()->group("Server");
    app.add_option("--match-id", match.matchId, "The match's id (default: one is made up)")
        ->check([](const std::string& id) {
            return id.empty() || id.size() > netcore::kMaxNameBytes
                       ? fmt::format("it takes 1 to {} bytes", netcore::kMaxNameBytes)
                       : "";
        })
        ->type_name("ID");
    addNumber(app, "--players", match.world.players, 1, kMaxPlayers, "Heroes (default 10)");
    addNumber(app, "--port", match.port, 0, 65'535, "The server's UDP port (default: any free)");
    addOffSwitch(app, "--no-effects", match.world.effects,
                 "Turn off the effects that a client cannot predict, such as knock-backs");
    addNumber(app, "--snapshot-rate", match.server.session.snapshotRate, 1, kTickRate,
              "Snapshots a second (default 20)");
    addNumber(app, "--snapshot-budget", match.server.snapshotBudgetBytes, 100, 30'000,
              "Bytes for each client's snapshot");
    addMillis(app, "--max-rewind", match.server.maxRewind, 1000,
              "The furthest that lag compensation rewinds (default 200)");
    app.option_defaults()->group("Turn off bandwidth savings");
    netcore::Savings& savings = match.server.session.savings;
    addOffSwitch(app, "--no-deltas", savings.deltas, "Send the full state in every snapshot");
    addOffSwitch(app, "--no-quantising", savings.quantising, "Send reals as floats");
    addOffSwitch(app, "--no-interest", savings.interest, "Send every entity to every client");
    addOffSwitch(app, "--no-event-merging", savings.eventMerging, "Send each hit as its own event");
    addOffSwitch(app, "--no-entropy-coding", savings.entropyCoding,
                 "Send plain bits, without entropy coding");
}

void addClientOptions(CLI::App& app, MatchOptions& match) {
    netcore::ClientSettings& client = match.client;
    app.option_defaults()->group("Client");
    app.add_option("--link", match.links, samples::kLinkHelp)
        ->type_name("LINK")
        ->allow_extra_args(false);
    addNumber(app, "--frame-rate", match.frameRate, kTickRate, 500, "Frames a second (default 60)");
    addNumber(app, "--intent-rate", client.intentRate, 1, kTickRate,
              "Input packets a second (default 20)");
    addChoice(app, "--buffering", client.buffering, {"adaptive", "aligned", "fixed"},
              "How the jitter buffer chooses the interpolation delay (default adaptive)");
    addMillis(app, "--buffer", client.buffer, 300,
              "The fixed interpolation delay, or the adaptive one's initial value (default 100)");
    addMillis(app, "--aligned-delay", client.alignedDelay, 300,
              "How far behind the server's clock aligned clients render (default 100)");
    addChoice(app, "--interpolation", client.switches.interpolation, {"off", "linear", "spline"},
              "How to interpolate between snapshots (default linear)");
    addOffSwitch(app, "--no-prediction", client.switches.prediction,
                 "Wait for the server to move the player's hero");
    addOffSwitch(app, "--no-reconciliation", client.switches.reconciliation,
                 "Do not correct mispredictions");
    app.add_flag("--attach-predictions", client.attachPredictions,
                 "Send predicted state for the server to check");
}

void addFlightThreshold(CLI::App& app, Arguments& args) {
    app.add_option_function<double>(
           "--flight-threshold", [&args](double metres) { args.flightThreshold = metres; },
           "Also save a clip at each correction longer than this")
        ->check(between(0, 1000))
        ->type_name("METRES")
        ->excludes("--record");
}

void describePrograms(CLI::App& app, Arguments& args) {
    CLI::App& match =
        addProgram(app, args, Program::Match, "match", "Play a server and its bots in one program");
    match.get_option("--seconds")->required();
    match.add_flag("--live", args.match.live, "Use real UDP on loopback, in real time");
    addChoice(match, "--format", args.format, {"table", "json", "csv"},
              "The format of the final score");
    addServerOptions(match, args.match);
    addClientOptions(match, args.match);
    match.get_option("--port")->needs("--live");

    CLI::App& server = addProgram(app, args, Program::Server, "server", "Host a match");
    server.add_option("--tickets", args.ticketFolder, "Write a ticket for each player here")
        ->type_name("FOLDER")
        ->required();
    server.add_option("--listen", args.listen, "The IPv4 or IPv6 address (default 127.0.0.1)");
    server.add_option("--public", args.publicAddress, "The address in tickets, if it differs");
    server
        .add_option("--clips", args.clipFolder,
                    "Save the server's and the player's clip of each mark here")
        ->type_name("FOLDER");
    addChoice(server, "--cheats", args.sanction, {"ignore", "flag", "kick"},
              "What to do with a client that cheats (default flag)");
    addServerOptions(server, args.match);

    CLI::App& bots = addProgram(app, args, Program::Bots, "bots", "Join a match with bots");
    bots.add_option("TICKET", args.tickets, "Ticket files, or folders of them")->required();
    bots.add_option("--except", args.except, "Do not run a bot for this player")
        ->type_name("N")
        ->allow_extra_args(false);
    bots.add_flag("--flight", args.flight, "Keep the last 30 s, and upload them at each mark")
        ->excludes("--record");
    addFlightThreshold(bots, args);
    addClientOptions(bots, args.match);

    CLI::App& play = addProgram(app, args, Program::Play, "play", "Join a match in a window");
    play.add_option("TICKET", args.tickets, "A ticket file")->required()->expected(1);
    addFlightThreshold(play, args);
    addClientOptions(play, args.match);

    app.add_subcommand("replay", "Answer `syncscope replay` with the game's step function")
        ->footer(std::string("Examples:\n") + kExamples.back())
        ->callback([&args] { args.program = Program::Replay; });
}

int failWith(Exit code, std::string_view message) {
    printMessage(message);
    return static_cast<int>(code);
}

} // namespace

int runProgram(int argc, char** argv, const std::function<Exit(const Arguments&)>& program) {
    CLI::App app("The reference game of Syncscope.", "syncscope-moba");
    app.set_version_flag("--version", "syncscope-moba " SYNCSCOPE_VERSION);
    app.footer(std::accumulate(kExamples.begin(), kExamples.end(), std::string("Examples:\n")));
    app.require_subcommand(0, 1);
    Arguments args{.match = {.seconds = 0}};
    try {
        describePrograms(app, args);
        app.parse(argc, argv);
        if (app.get_subcommands().empty()) {
            throw UsageError("name a command: match, server, bots, play or replay (see --help)");
        }
        if (args.program != Program::Replay) {
            watchSignals();
        }
        return static_cast<int>(program(args));
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return failWith(Exit::Usage, std::string(error.what()) + " (see --help)");
    } catch (const UsageError& error) {
        return failWith(Exit::Usage, error.what());
    } catch (const std::exception& error) {
        return failWith(Exit::Failed, error.what());
    }
}

} // namespace syncscope::moba
