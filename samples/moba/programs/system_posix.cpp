#include "programs/system.hpp"

#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace syncscope::moba {

void handleSignals(void (*stop)(int), void (*mark)(int)) {
    std::signal(SIGINT, stop);
    std::signal(SIGTERM, stop);
    // Under nohup it is ignored, and stays so.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        std::signal(SIGHUP, stop);
    }
    std::signal(SIGUSR1, mark);
    // A closed pipe must not cut a recording short.
    std::signal(SIGPIPE, SIG_IGN);
}

bool canShowProgress() {
    return isatty(STDERR_FILENO) != 0;
}

std::error_code writePrivateFile(const std::filesystem::path& file, const std::string& text) {
    std::string draft = file.string() + ".XXXXXX";
    const int descriptor = mkstemp(draft.data());
    const bool written = descriptor >= 0 &&
                         write(descriptor, text.data(), text.size()) == std::ssize(text) &&
                         std::rename(draft.c_str(), file.c_str()) == 0;
    const std::error_code failure(written ? 0 : errno, std::generic_category());
    if (descriptor >= 0) {
        close(descriptor);
        unlink(draft.c_str());
    }
    return failure;
}

void becomeProgram(const char* name, char** argv) {
    std::error_code ignored;
    const auto self = std::filesystem::read_symlink("/proc/self/exe", ignored);
    if (!self.empty()) {
        execv((self.parent_path() / name).c_str(), argv);
    }
    execvp(name, argv);
}

} // namespace syncscope::moba
