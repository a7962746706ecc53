#include "cli/inspector.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace syncscope::cli {
namespace {

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Puts the program first. The result borrows from `arguments`.
std::vector<char*> inspectorCommandLine(std::vector<std::string>& arguments) {
    constexpr std::string_view kName = "syncscope-inspector";
    std::error_code unknown;
    const auto beside =
        std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / kName;
    const bool isBeside = !unknown && access(beside.c_str(), X_OK) == 0;
    arguments.insert(arguments.begin(), isBeside ? beside.string() : std::string(kName));
    std::vector<char*> words;
    for (std::string& argument : arguments) {
        words.push_back(argument.data());
    }
    words.push_back(nullptr);
    return words;
}

[[noreturn]] void failToStartInspector(int error) {
    throw Error(error == ENOENT
                    ? "this needs syncscope-inspector, which is neither beside syncscope nor on "
                      "the PATH; install the package of that name, or run './dev build'"
                    : fmt::format("cannot start syncscope-inspector: {}", std::strerror(error)));
}

TemporaryFile temporaryFileWith(std::string_view content) {
    TemporaryFile file(std::tmpfile(), std::fclose);
    if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fseek(file.get(), 0, SEEK_SET) != 0) {
        throw Error(fmt::format("cannot write a temporary file: {}", std::strerror(errno)));
    }
    return file;
}

/// Runs it to its end, and returns what waitpid() tells.
int statusOfInspector(std::vector<std::string> arguments,
                      const posix_spawn_file_actions_t* actions) {
    const std::vector<char*> words = inspectorCommandLine(arguments);
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, words[0], actions, nullptr, words.data(), environ)) {
        failToStartInspector(error);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child ? status : -1;
}

} // namespace

void becomeInspector(std::vector<std::string> arguments) {
    const std::vector<char*> words = inspectorCommandLine(arguments);
    execvp(words[0], words.data());
    failToStartInspector(errno);
}

Outcome runInspector(std::vector<std::string> arguments) {
    const int status = statusOfInspector(std::move(arguments), nullptr);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    if (code == 2) {
        throw UsageError("syncscope-inspector did not start");
    }
    if (code != 0 && code != 3) {
        throw Error("syncscope-inspector failed");
    }
    return code == 0 ? Outcome::Done : Outcome::Incomplete;
}

std::string askInspector(std::vector<std::string> arguments, std::string_view input) {
    const TemporaryFile in = temporaryFileWith(input);
    const TemporaryFile out = temporaryFileWith("");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(in.get()), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owned(
        &actions, posix_spawn_file_actions_destroy);
    if (statusOfInspector(std::move(arguments), &actions) != 0) {
        throw Error("syncscope-inspector failed, so nothing was written");
    }
    std::fseek(out.get(), 0, SEEK_END);
    std::string answer(static_cast<std::size_t>(std::max(0L, std::ftell(out.get()))), '\0');
    std::rewind(out.get());
    answer.resize(std::fread(answer.data(), 1, answer.size(), out.get()));
    return answer;
}

} // namespace syncscope::cli
