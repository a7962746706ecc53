#include "replay/child_process.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>
#include <vector>

namespace syncscope::recorder::replay {
namespace {

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

constexpr DWORD kPipeBytes = 65'536;

void checkSystemCall(bool succeeded, std::string_view what) {
    if (!succeeded) {
        const auto cause = static_cast<int>(GetLastError());
        throw Error(fmt::format("cannot {}: {}", what, std::system_category().message(cause)));
    }
}

OwnedHandle checkedHandle(HANDLE handle, std::string_view what) {
    checkSystemCall(handle != nullptr && handle != INVALID_HANDLE_VALUE, what);
    return {handle, CloseHandle};
}

DWORD millisecondsOf(std::chrono::milliseconds time) {
    return static_cast<DWORD>(std::clamp<std::int64_t>(time.count(), 0, INFINITE - 1));
}

/// It has a name, as only such a pipe can be waited for along with another.
struct Pipe {
    explicit Pipe(bool toChild) {
        const std::string name = fmt::format(R"(\\.\pipe\syncscope-{:x})", std::random_device()());
        ours = checkedHandle(
            CreateNamedPipeA(name.c_str(),
                             (toChild ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) |
                                 FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr),
            "make a pipe");
        SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
        // Node.js and others ask after a pipe's mode, and set it.
        const DWORD access =
            toChild ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
        theirs = checkedHandle(
            CreateFileA(name.c_str(), access, 0, &inherited, OPEN_EXISTING, 0, nullptr),
            "make a pipe");
        operation.hEvent = done.get();
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        if (DWORD moved = 0; busy) {
            CancelIo(ours.get());
            GetOverlappedResult(ours.get(), &operation, &moved, TRUE);
        }
    }

    /// Takes what ReadFile() or WriteFile() returned. A failure closes the pipe.
    void noteStart(BOOL result) {
        busy = result != 0 || GetLastError() == ERROR_IO_PENDING;
        if (!busy) {
            ours.reset();
        }
    }

    /// How many bytes the operation moved, if it has just ended.
    std::optional<DWORD> takeResult() {
        if (!busy || WaitForSingleObject(done.get(), 0) != WAIT_OBJECT_0) {
            return std::nullopt;
        }
        busy = false;
        DWORD moved = 0;
        if (GetOverlappedResult(ours.get(), &operation, &moved, TRUE) == 0) {
            ours.reset();
        }
        return moved;
    }

    OwnedHandle ours{nullptr, CloseHandle};
    OwnedHandle theirs{nullptr, CloseHandle};
    OwnedHandle done = checkedHandle(CreateEventW(nullptr, TRUE, FALSE, nullptr), "make a pipe");
    OVERLAPPED operation{};
    std::array<char, kPipeBytes> buffer{}; ///< The system's, while the pipe is busy.
    bool busy = false;
};

/// As the C runtime takes it apart again, where backslashes count only before a quotation mark.
std::wstring commandLineOf(std::span<const std::string> command) {
    std::string line;
    for (const std::string& word : command) {
        const bool quoted = word.empty() || word.find_first_of(" \t\n\"") != std::string::npos;
        line += std::string(line.empty() ? "" : " ") + (quoted ? "\"" : "");
        std::size_t backslashes = 0;
        for (const char letter : word) {
            line.append(letter == '"' ? backslashes + 1 : 0, '\\').push_back(letter);
            backslashes = letter == '\\' ? backslashes + 1 : 0;
        }
        line += quoted ? std::string(backslashes, '\\') + '"' : "";
    }
    return std::filesystem::path(line).wstring();
}

} // namespace

struct ChildProcess::Impl {
    Pipe input{true};
    Pipe output{false};
    bool inputIsComplete = false;
    OwnedHandle process{nullptr, CloseHandle};
    /// Its processes end when its handle is closed, which happens even if this process is killed.
    OwnedHandle job = checkedHandle(CreateJobObjectW(nullptr, nullptr), "start a process");

    /// Returns whether a write has just ended.
    bool settleInput() {
        const bool ended = input.takeResult().has_value();
        if (inputIsComplete && !input.busy) {
            input.ours.reset();
        }
        return ended;
    }

    /// Waits for the end of the process or of an operation; false if the time passes first.
    bool await(std::chrono::milliseconds patience, bool forOutput) const {
        std::vector<HANDLE> events{process.get()};
        for (const Pipe* pipe : {&input, &output}) {
            if (pipe->busy && (forOutput || pipe == &input)) {
                events.push_back(pipe->done.get());
            }
        }
        return WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE,
                                      millisecondsOf(patience)) < events.size();
    }

    [[nodiscard]] bool hasExited() const {
        return WaitForSingleObject(process.get(), 0) == WAIT_OBJECT_0;
    }
};

ChildProcess::ChildProcess(std::span<const std::string> command) : impl_(std::make_unique<Impl>()) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    checkSystemCall(SetInformationJobObject(impl_->job.get(), JobObjectExtendedLimitInformation,
                                            &limits, sizeof limits) != 0,
                    "start a process");

    STARTUPINFOW streams{.cb = sizeof streams,
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = impl_->input.theirs.get(),
                         .hStdOutput = impl_->output.theirs.get(),
                         .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    std::wstring line = commandLineOf(command);
    const std::string what = fmt::format("run '{}'", command[0]);
    PROCESS_INFORMATION started{};
    checkSystemCall(CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED,
                                   nullptr, nullptr, &streams, &started) != 0,
                    what);
    impl_->process.reset(started.hProcess);
    AssignProcessToJobObject(impl_->job.get(), started.hProcess);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    impl_->input.theirs.reset();
    impl_->output.theirs.reset();
}

ChildProcess::~ChildProcess() {
    TerminateProcess(impl_->process.get(), 1);
}

ChildProcess::Transfer ChildProcess::transfer(std::string_view& input, std::string& output,
                                              std::chrono::milliseconds patience) {
    Pipe& in = impl_->input;
    Pipe& out = impl_->output;
    if (!input.empty() && !in.busy) {
        const auto size = static_cast<DWORD>(input.copy(in.buffer.data(), kPipeBytes));
        if (in.ours) {
            in.noteStart(WriteFile(in.ours.get(), in.buffer.data(), size, nullptr, &in.operation));
        }
        input.remove_prefix(size);
        return Transfer::Moved;
    }
    if (out.ours && !out.busy) {
        out.noteStart(
            ReadFile(out.ours.get(), out.buffer.data(), kPipeBytes, nullptr, &out.operation));
    }
    if (out.ours && !impl_->await(patience, true)) {
        return Transfer::TimedOut;
    }
    // A program's own children may keep its output open.
    const bool exited = impl_->hasExited();
    const bool wrote = impl_->settleInput();
    const std::optional<DWORD> read = out.takeResult();
    output.append(out.buffer.data(), read.value_or(0));
    return !out.ours || (exited && !wrote && !read) ? Transfer::Ended : Transfer::Moved;
}

void ChildProcess::closeInput() {
    impl_->inputIsComplete = true;
    impl_->settleInput();
}

std::optional<ChildProcess::Exit> ChildProcess::wait(std::chrono::milliseconds patience) {
    while (!impl_->hasExited()) {
        if (!impl_->await(patience, false)) {
            return std::nullopt;
        }
        impl_->settleInput();
    }
    DWORD status = 0;
    GetExitCodeProcess(impl_->process.get(), &status);
    constexpr DWORD kFirstException = 0xC000'0000;
    return Exit{status == 0, status >= kFirstException
                                 ? fmt::format("was ended by exception 0x{:X}", status)
                                 : fmt::format("exited with status {}", status)};
}

} // namespace syncscope::recorder::replay
