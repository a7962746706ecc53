#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <fcntl.h>
#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <csignal>

namespace syncscope::recorder {

Micros unixNow() {
    return std::chrono::floor<Micros>(std::chrono::system_clock::now().time_since_epoch());
}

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

void flushToDisk(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
    const std::error_code failure(errno, std::generic_category());
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (!flushed) {
        throw Error(file.string() + ": cannot write: " + failure.message());
    }
}

bool renameIfFree(const std::filesystem::path& from, const std::filesystem::path& to) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
        return true;
    }
    // Some file systems lack the flag, so look and then rename.
    std::error_code failure;
    if (errno == EEXIST || std::filesystem::exists(to, failure)) {
        return false;
    }
    std::filesystem::rename(from, to, failure);
    if (failure) {
        throw Error(to.string() + ": cannot create it: " + failure.message());
    }
    return true;
}

} // namespace syncscope::recorder
