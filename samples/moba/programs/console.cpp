#include "programs/console.hpp"

#include "programs/system.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <atomic>
#include <cstdio>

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
    static const bool isTerminal = canShowProgress();
    static std::string shown;
    if (isTerminal && text != shown) {
        shown = text;
        std::fprintf(stderr, "\r%s\x1b[K", shown.c_str());
    }
}

void watchSignals() {
    handleSignals([](int) { stopSignalled = true; }, [](int) { markSignalled = true; });
}

bool stopRequested() {
    return stopSignalled;
}

bool takeMarkRequest() {
    return markSignalled.exchange(false);
}

} // namespace syncscope::moba
