#include "support/program.hpp"
#include "support/patience.hpp"

#include "support/paths.hpp"

#include <QFile>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace syncscope::test {

using namespace std::chrono_literals;

QString programPath(const QString& name) {
    return QString::fromUtf8(programFolder()) + '/' + name;
}

Process::Process(const QString& name, const QStringList& arguments, const QByteArray& input) {
    QByteArrayList words{(QFile::exists(programPath(name)) ? programPath(name) : name).toUtf8()};
    for (const QString& argument : arguments) {
        words << argument.toUtf8();
    }
    std::vector<char*> pointers;
    for (QByteArray& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);

    // Input comes through a pipe, as from a shell, and all of it must fit there at once.
    std::array<int, 2> in{};
    if (pipe2(in.data(), O_CLOEXEC) != 0 ||
        fcntl(in[1], F_SETPIPE_SZ, static_cast<int>(input.size())) < 0 ||
        write(in[1], input.data(), static_cast<std::size_t>(input.size())) != input.size()) {
        qFatal("cannot pass %lld bytes to a program", static_cast<long long>(input.size()));
    }
    close(in[1]);
    const auto out = streams_.write("out", "");
    const auto err = streams_.write("err", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
    if (posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ) != 0) {
        id_ = 0;
    }
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
}

Process::~Process() {
    signal(SIGKILL);
    wait(std::chrono::milliseconds(kPatienceMs));
}

void Process::signal(int number) const {
    if (id_ > 0) {
        kill(id_, number);
    }
}

bool Process::wait(std::chrono::milliseconds longest) {
    const auto deadline = std::chrono::steady_clock::now() + longest;
    while (id_ > 0 && std::chrono::steady_clock::now() < deadline) {
        if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) {
            exitCode_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
            id_ = 0;
        } else {
            std::this_thread::sleep_for(2ms);
        }
    }
    return id_ == 0;
}

Outcome Process::outcome() const {
    return {.exitCode = exitCode_,
            .out = QString::fromStdString(readFile(streams_ / "out")),
            .err = QString::fromStdString(readFile(streams_ / "err"))};
}

Outcome run(const QString& name, const QStringList& arguments, const QByteArray& input) {
    Process process(name, arguments, input);
    // Some programs compile for minutes, so only CTest's limit ends one that hangs.
    while (!process.wait(1h)) {
    }
    return process.outcome();
}

} // namespace syncscope::test
