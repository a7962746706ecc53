#pragma once

// How a command of `syncscope` declares itself. Each is one file that ends in
//
//     SYNCSCOPE_COMMAND(info, {.summary = "...", .options = {kFormatOption}, .run = runInfo})

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::cli {

class Arguments;

/// How a command ended when it threw nothing. Only main() turns this into an exit code.
enum class Outcome : std::uint8_t { Done, Incomplete, CheckFailed };

struct Option {
    std::string_view name;  ///< Such as "--client". "--output" is also "-o".
    std::string_view value; ///< What help calls its value, such as "N"; empty for a flag.
    std::string_view help;
    bool repeats = false;
};

/// The words that are not options.
struct Operands {
    std::string_view name = "FILE";
    std::string_view help = "Recordings of one match, folders of them, logs, tables or a capture";
    bool mayNeedImport = true;
};

struct Command {
    std::string_view summary;
    Operands operands;
    std::vector<Option> options;
    std::string_view examples; ///< Lines to show under the help.
    /// Throws a UsageError for arguments that make no sense, and an Error for any other failure.
    Outcome (*run)(const Arguments&) = nullptr;
    /// The words after "--" are another program's command line, and not operands.
    bool runsProgram = false;
    /// Those of importOptionList() that it takes. addCommand() fills this in.
    std::vector<Option> importOptions{};
};

bool addCommand(std::string_view name, Command command);
const std::map<std::string_view, Command>& commands();

/// A command line, taken apart.
struct Invocation {
    const Command* command = nullptr; ///< Null when help or the version was asked for, and shown.
    std::vector<std::string> operands;
    /// The options that were given, by name. A flag has one empty value.
    std::map<std::string, std::vector<std::string>, std::less<>> options;
    std::vector<std::string> program{}; ///< See Command::runsProgram.
};

/// Throws a UsageError.
Invocation parseCommandLine(int argc, char** argv);

} // namespace syncscope::cli

#define SYNCSCOPE_COMMAND(name, ...)                                                               \
    [[maybe_unused]] static const bool kAdded_##name =                                             \
        ::syncscope::cli::addCommand(#name, __VA_ARGS__);
