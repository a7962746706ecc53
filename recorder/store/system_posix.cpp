#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <thread>

namespace syncscope::recorder {
namespace {

// Counters rather than a mutex, whose state the child of a fork could not trust.
std::atomic<int> forksUnderWay = 0;
std::atomic<int> forkBarriers = 0;

void waitForForkBarriers() {
    ++forksUnderWay;
    // A writer that takes longer is waiting for the disk, which the game must not do.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (forkBarriers > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(Micros(100));
    }
}

/// What a signal handler can read. A path that finds no place is only removed by its destructor.
std::array<std::atomic<const char*>, 16> temporaryPaths{};
std::atomic<void (*)()> interruptLastWords = nullptr;

void endByInterrupt(int signal) {
    for (const auto remove : {unlink, rmdir}) {
        for (const auto& place : temporaryPaths) {
            if (const char* const path = place; path != nullptr) {
                remove(path);
            }
        }
    }
    interruptLastWords.load()();
    // A shell stops its script only if the program dies of the signal.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    _exit(128 + signal); // The first process of a container cannot die of its own signal.
}

void replaceTemporaryPath(const char* from, const char* to) {
    for (auto& place : temporaryPaths) {
        if (const char* expected = from; place.compare_exchange_strong(expected, to)) {
            return;
        }
    }
}

sigset_t fileSizeSignal() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    return signals;
}

} // namespace

std::uint64_t randomId() {
    std::uint64_t id = 0;
    while (id == 0) {
        if (getentropy(&id, sizeof id) != 0) {
            throw Error("the operating system gives no random numbers");
        }
    }
    return id;
}

void becomeBackgroundThread() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
        sigdelset(&signals, fault); // The game's crash handler wants these.
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    pthread_setname_np(pthread_self(), "syncscope");
}

FileSizeSignalBlock::FileSizeSignalBlock() {
    const sigset_t signals = fileSizeSignal();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    wasBlocked_ = sigismember(&before, SIGXFSZ) == 1;
}

FileSizeSignalBlock::~FileSizeSignalBlock() {
    if (!wasBlocked_) {
        const sigset_t signals = fileSizeSignal();
        const timespec noWait{};
        sigtimedwait(&signals, nullptr, &noWait);
        pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    }
}

OwningProcess::OwningProcess() {
    static std::once_flag registered;
    std::call_once(registered, [] {
        pthread_atfork(
            waitForForkBarriers, [] { --forksUnderWay; },
            [] {
                ++currentGeneration;
                forksUnderWay = 0;
                forkBarriers = 0;
            });
    });
}

ForkBarrier::ForkBarrier() {
    for (++forkBarriers; forksUnderWay > 0; ++forkBarriers) {
        --forkBarriers;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

ForkBarrier::~ForkBarrier() {
    --forkBarriers;
}

void endAtOnceOnInterrupt(void (*lastWords)()) {
    interruptLastWords = lastWords;
    struct sigaction action{};
    action.sa_handler = endByInterrupt;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // Under nohup it is ignored, and stays so.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        sigaction(SIGHUP, &action, nullptr);
    }
}

void useUtf8Streams() {}

void writeToStandardError(std::string_view text) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

bool standardErrorIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

TemporaryPath::TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {
    replaceTemporaryPath(nullptr, path_.c_str());
}

TemporaryPath::~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
    replaceTemporaryPath(path_.c_str(), nullptr);
}

} // namespace syncscope::recorder
