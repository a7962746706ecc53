#include "replay/child_process.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace syncscope::recorder::replay {
namespace {

/// A program's own children may keep its output open, so its end must be asked after.
constexpr std::chrono::milliseconds kExitCheckInterval{50};

void checkSystemCall(bool succeeded, std::string_view what) {
    if (!succeeded) {
        throw Error(fmt::format("cannot {}: {}", what, std::generic_category().message(errno)));
    }
}

void closeDescriptor(int& descriptor) {
    if (descriptor >= 0) {
        close(descriptor);
        descriptor = -1;
    }
}

struct Pipe {
    int reading = -1;
    int writing = -1;

    Pipe() {
        std::array<int, 2> ends{};
        checkSystemCall(pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
        reading = ends[0];
        writing = ends[1];
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        closeDescriptor(reading);
        closeDescriptor(writing);
    }
};

void reap(pid_t process) {
    while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
    }
}

/// A process group whose leader only waits for a pipe from this process to close, and then kills
/// the group. That works even if this process is killed.
class ProcessGroup {
public:
    ProcessGroup() : leader_(fork()) {
        checkSystemCall(leader_ >= 0, "start a process");
        if (leader_ == 0) {
            lead();
        }
        setpgid(leader_, leader_);
    }
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    ~ProcessGroup() {
        kill(-leader_, SIGKILL);
        reap(leader_);
    }

    [[nodiscard]] pid_t id() const { return leader_; }

private:
    [[noreturn]] void lead() const {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, nullptr);
        setpgid(0, 0);
        close(lifeline_.writing);
        char byte = 0;
        [[maybe_unused]] const auto ignored = read(lifeline_.reading, &byte, 1);
        kill(-getpid(), SIGKILL);
        _exit(0);
    }

    Pipe lifeline_;
    pid_t leader_;
};

pid_t spawnInGroup(std::span<const std::string> command, int input, int output, pid_t group) {
    std::vector<std::string> words(command.begin(), command.end());
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setsigmask(&attributes, &none);

    pid_t process = 0;
    const int error = posix_spawnp(&process, argv[0], &files, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw Error(fmt::format("cannot run '{}': {}{}", words[0],
                                std::generic_category().message(error),
                                error == ENOEXEC ? "; a script needs a #! line" : ""));
    }
    return process;
}

} // namespace

struct ChildProcess::Impl {
    ProcessGroup group; ///< Made first, so that its leader has no copy of the pipes.
    Pipe input;
    Pipe output;
    pid_t process = 0;
    std::optional<int> status;

    bool hasExited() {
        if (int found = 0; !status && waitpid(process, &found, WNOHANG) == process) {
            status = found;
        }
        return status.has_value();
    }

    void writeSome(std::string_view& text) const {
        const auto before = std::signal(SIGPIPE, SIG_IGN);
        const ssize_t written = write(input.writing, text.data(), text.size());
        const bool refused = written < 0 && errno != EAGAIN && errno != EINTR;
        std::signal(SIGPIPE, before);
        text.remove_prefix(refused ? text.size() : std::max<ssize_t>(written, 0));
    }

    /// False at the end of the output.
    bool readSome(std::string& text) const {
        std::array<char, 65'536> buffer;
        const ssize_t count = read(output.reading, buffer.data(), buffer.size());
        text.append(buffer.data(), std::max<ssize_t>(count, 0));
        return count > 0 || (count < 0 && errno == EINTR);
    }
};

ChildProcess::ChildProcess(std::span<const std::string> command) : impl_(std::make_unique<Impl>()) {
    std::signal(SIGCHLD, SIG_DFL); // If our parent had it ignored, no exit status would be kept.
    impl_->process =
        spawnInGroup(command, impl_->input.reading, impl_->output.writing, impl_->group.id());
    closeDescriptor(impl_->input.reading);
    closeDescriptor(impl_->output.writing);
    fcntl(impl_->input.writing, F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
    if (!impl_->hasExited()) {
        kill(impl_->process, SIGKILL);
        reap(impl_->process);
    }
}

ChildProcess::Transfer ChildProcess::transfer(std::string_view& input, std::string& output,
                                              std::chrono::milliseconds patience) {
    for (std::chrono::milliseconds waited{}; waited < patience; waited += kExitCheckInterval) {
        std::array<pollfd, 2> pipes{{{impl_->output.reading, POLLIN, 0},
                                     {input.empty() ? -1 : impl_->input.writing, POLLOUT, 0}}};
        const bool exited = waited.count() > 0 && impl_->hasExited();
        const int ready = poll(pipes.data(), pipes.size(),
                               static_cast<int>(std::min(patience, kExitCheckInterval).count()));
        checkSystemCall(ready >= 0 || errno == EINTR, "wait for the program");
        if (pipes[1].revents != 0) {
            impl_->writeSome(input);
        }
        if (pipes[0].revents != 0 ? !impl_->readSome(output) : exited) {
            return Transfer::Ended;
        }
        if (ready > 0) {
            return Transfer::Moved;
        }
    }
    return Transfer::TimedOut;
}

void ChildProcess::closeInput() {
    closeDescriptor(impl_->input.writing);
}

std::optional<ChildProcess::Exit> ChildProcess::wait(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!impl_->hasExited()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const int status = *impl_->status;
    if (WIFSIGNALED(status)) {
        return Exit{.text = fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                                        strsignal(WTERMSIG(status)))};
    }
    return Exit{WEXITSTATUS(status) == 0,
                fmt::format("exited with status {}", WEXITSTATUS(status))};
}

} // namespace syncscope::recorder::replay
