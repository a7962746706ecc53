#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "store/system.hpp"

#include <algorithm>

namespace {

enum ExitCode : int {
    kDone = 0,
    kFailed = 1,
    kWrongUsage = 2,
    kIncomplete = 3,
    kCheckFailed = 4,
    kCannotTest = 125, ///< `git bisect run` skips a commit on this, and takes the others for bad.
};

/// It goes by the words themselves, as it must hold for a command line that does not parse.
bool isBisecting(std::span<char* const> words) {
    const auto own = std::ranges::find(words, std::string_view("--"));
    return words.size() > 1 && words[1] == std::string_view("replay") &&
           std::find(words.begin(), own, std::string_view("--bisect")) != own;
}

ExitCode runProgram(int argc, char** argv) {
    using namespace syncscope::cli;
    Invocation invocation = parseCommandLine(argc, argv);
    if (invocation.command == nullptr) {
        return kDone;
    }
    const auto run = invocation.command->run;
    const Outcome outcome = run(Arguments(std::move(invocation)));
    return outcome == Outcome::Done         ? kDone
           : outcome == Outcome::Incomplete ? kIncomplete
                                            : kCheckFailed;
}

} // namespace

int main(int argc, char** argv) {
    using namespace syncscope;
    recorder::useUtf8Streams();
    recorder::endAtOnceOnInterrupt(cli::eraseProgress);
    const recorder::FileSizeSignalBlock limitIsAnError;
    ExitCode code = kFailed;
    try {
        code = runProgram(argc, argv);
    } catch (const UsageError& error) {
        cli::tell(error.what());
        code = kWrongUsage;
    } catch (const std::bad_alloc&) {
        cli::tell("out of memory");
    } catch (const std::exception& error) {
        cli::tell(error.what());
    }
    cli::eraseProgress();
    const bool failed = code == kFailed || code == kWrongUsage;
    return failed && isBisecting({argv, argv + argc}) ? kCannotTest : code;
}
