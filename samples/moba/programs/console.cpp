#include "programs/console.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace syncscope::moba {
namespace {

std::atomic<bool> stopSignalled = false;
std::atomic<bool> markSignalled = false;

} // namespace

void printMessage(std::string_view message) {
    showProgress("");
    std::fprintf(stderr, "syncscope-moba: %s\n", recorder::printable(message).c_str());
}

void showProgress(std::string_view text) {
    static const bool isTerminal = isatty(STDERR_FILENO) != 0;
    static std::string shown;
    if (isTerminal && text != shown) {
        shown = text;
        std::fprintf(stderr, "\r%s\x1b[K", shown.c_str());
    }
}

void watchSignals() {
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int) { stopSignalled = true; });
    }
    // Under nohup it is ignored, and stays so.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        std::signal(SIGHUP, [](int) { stopSignalled = true; });
    }
    std::signal(SIGUSR1, [](int) { markSignalled = true; });
    // A closed pipe must not cut a recording short.
    std::signal(SIGPIPE, SIG_IGN);
}

bool stopRequested() {
    return stopSignalled;
}

bool takeMarkRequest() {
    return markSignalled.exchange(false);
}

} // namespace syncscope::moba
