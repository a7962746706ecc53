// The only file that sees CLI11, which is slow to compile.

#include "cli/command.hpp"
#include "cli/import_options.hpp"

#include <syncscope/schema/error.hpp>

#include <CLI/CLI.hpp>

namespace syncscope::cli {
namespace {

constexpr std::string_view kFooter = R"(Examples:
  syncscope info match.syncdb
  syncscope open server.syncdb player.syncdb
  syncscope report match.syncdb -o report.html
  syncscope COMMAND --help

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but the recording is incomplete,
4 a budget or check failed.)";

std::map<std::string_view, Command>& commandRegistry() {
    static std::map<std::string_view, Command> all;
    return all;
}

void declareCommand(CLI::App& app, const std::string& name, const Command& command) {
    CLI::App* const parser = app.add_subcommand(name, std::string(command.summary));
    parser->group("Commands")->footer("Examples:\n" + std::string(command.examples));
    parser->add_option(std::string(command.operands.name))
        ->description(std::string(command.operands.help))
        ->expected(1, -1)
        ->allow_extra_args()
        ->required();
    for (const Option& option : command.options) {
        const std::string names =
            option.name == "--output" ? "-o,--output" : std::string(option.name);
        CLI::Option* const declared =
            option.value.empty() ? parser->add_flag(names)->disable_flag_override()
                                 : parser->add_option(names)->type_name(std::string(option.value));
        declared->description(std::string(option.help));
        if (std::ranges::count(command.importOptions, option.name, &Option::name) > 0) {
            declared->group("For logs, tables and captures");
        }
        if (option.repeats) {
            declared->take_all();
        }
    }
}

} // namespace

bool addCommand(std::string_view name, Command command) {
    for (const Option& option : importOptionList()) {
        if (command.operands.mayNeedImport &&
            std::ranges::count(command.options, option.name, &Option::name) == 0) {
            command.importOptions.push_back(option);
            command.options.push_back(option);
        }
    }
    return commandRegistry().emplace(name, std::move(command)).second;
}

const std::map<std::string_view, Command>& commands() {
    return commandRegistry();
}

Invocation parseCommandLine(int argc, char** argv) {
    CLI::App app("Inspects recordings of server-authoritative netcode.", "syncscope");
    app.set_version_flag("--version", "syncscope " SYNCSCOPE_VERSION);
    app.footer(std::string(kFooter))->require_subcommand(1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    for (const auto& [name, command] : commands()) {
        declareCommand(app, std::string(name), command);
    }
    const std::string first = argc > 1 ? argv[1] : "";
    if (first.empty() || first == "help") {
        const bool named = argc > 2 && commands().contains(argv[2]);
        (first.empty() ? std::cerr : std::cout)
            << (named ? app.get_subcommand(argv[2])->help("syncscope") : app.help());
        return first.empty() ? throw UsageError("name a command") : Invocation();
    }
    if (!first.starts_with('-') && !commands().contains(first)) {
        throw UsageError("there is no command '" + first + "'; see 'syncscope --help'");
    }
    char** const end = argv + argc;
    char** const ownEnd = commands().contains(first) && commands().at(first).runsProgram
                              ? std::find(argv, end, std::string_view("--"))
                              : end;
    try {
        app.parse(static_cast<int>(ownEnd - argv), argv);
    } catch (const CLI::Success& shown) {
        app.exit(shown);
        return {};
    } catch (const CLI::ParseError& error) {
        throw UsageError(std::string(error.what()) + "; see 'syncscope " +
                         (commands().contains(first) ? first + " " : "") + "--help'");
    }

    const CLI::App& parser = *app.get_subcommands().front();
    Invocation invocation{.command = &commands().at(parser.get_name())};
    invocation.program.assign(ownEnd == end ? end : ownEnd + 1, end);
    invocation.operands =
        parser.get_option(std::string(invocation.command->operands.name))->results();
    for (const Option& option : invocation.command->options) {
        const std::string name(option.name);
        const std::vector<std::string>& given = parser.get_option(name)->results();
        if (given.size() > 1 && !option.repeats && !option.value.empty()) {
            throw UsageError(name + " is given more than once");
        }
        if (!given.empty()) {
            invocation.options[name] = option.value.empty() ? std::vector<std::string>(1) : given;
        }
    }
    return invocation;
}

} // namespace syncscope::cli
