#include "cli/console.hpp"

#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <csignal>
#include <unistd.h>
#include <utility>

namespace syncscope::cli {
namespace {

volatile std::sig_atomic_t caughtSignal = 0;
bool progressIsShown = false;

void catchInterruptions() {
    // A second signal ends the program at once, and a read that waits on a pipe is not resumed.
    struct sigaction action{};
    action.sa_handler = [](int signal) { caughtSignal = signal; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

} // namespace

void eraseProgress() {
    if (std::exchange(progressIsShown, false)) {
        std::fputs("\r\x1b[K", stderr);
    }
}

void print(std::string_view result) {
    eraseProgress();
    recorder::OutputFile out("-", false);
    out.write(result);
    out.finish();
}

void tell(std::string_view message) {
    eraseProgress();
    std::fputs(("syncscope: " + recorder::printable(message) + "\n").c_str(), stderr);
}

recorder::Progress showProgress(std::string label) {
    using Clock = std::chrono::steady_clock;
    catchInterruptions();
    return [label = std::move(label), onTerminal = isatty(STDERR_FILENO) != 0,
            due = Clock::now() + std::chrono::milliseconds(500)](double share) mutable {
        if (onTerminal && Clock::now() >= due) {
            due = Clock::now() + std::chrono::milliseconds(100);
            progressIsShown = true;
            const std::string done = share > 0 ? fmt::format(" {:.0f}%", 100 * share) : "";
            std::fputs(fmt::format("\r{}...{}\x1b[K", label, done).c_str(), stderr);
        }
        return caughtSignal == 0;
    };
}

int interruptingSignal() {
    return caughtSignal;
}

Outcome outcomeOf(const recorder::Match& match) {
    for (const std::string& problem : match.problems()) {
        tell(problem);
    }
    if (match.droppedRecords() > 0) {
        tell(fmt::format("the recorder dropped {}; 'syncscope info' lists the gaps",
                         recorder::counted(match.droppedRecords(), "record")));
    }
    if (!match.complete()) {
        tell("the recording is incomplete: it is still being written, was cut off, or was copied "
             "without its -wal file");
    }
    return match.complete() ? Outcome::Done : Outcome::Incomplete;
}

} // namespace syncscope::cli
