#pragma once

// What the tests do to a recording while it is written.

#include "support/patience.hpp"

#include <syncscope/recorder/recording_file.hpp>

#include <algorithm>
#include <csignal>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace syncscope::test {

inline bool countsFromZero(const std::vector<std::int64_t>& ticks) {
    return ticks.empty() || (std::ranges::is_sorted(ticks) && ticks.front() == 0 &&
                             ticks.back() == std::ssize(ticks) - 1);
}

inline std::size_t slicesSoFar(const std::filesystem::path& file) {
    return std::filesystem::exists(file) ? recorder::RecordingFile::open(file).slices().size() : 0;
}

/// Starts `action` in the child of a fork, which exits with 0 if it returns true. An alarm ends a
/// child that hangs.
inline pid_t startChild(const std::function<bool()>& action) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(kPatienceMs / 1000);
        try {
            _exit(action() ? 0 : 1);
        } catch (const std::exception&) {
            _exit(2);
        }
    }
    return child;
}

/// Waits for a child. Returns its exit code, or minus the signal that ended it.
inline int endOf(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// While it lives no file can grow past a size, which is how a full disk looks to a writer.
class FullDisk {
public:
    explicit FullDisk(rlim_t bytes) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FullDisk() { setrlimit(RLIMIT_FSIZE, &before_); }

private:
    rlimit before_{};
};

/// Another program's connection, which stays open.
struct Stranger {
    sqlite3* handle = nullptr;

    Stranger(const std::filesystem::path& file, const char* sql) {
        sqlite3_open(file.c_str(), &handle);
        sqlite3_busy_timeout(handle, kPatienceMs);
        result = sqlite3_exec(handle, sql, nullptr, nullptr, nullptr);
    }
    ~Stranger() { sqlite3_close(handle); }

    int result = 0;
};

} // namespace syncscope::test
