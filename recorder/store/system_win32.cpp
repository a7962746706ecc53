#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <sqlite3.h>
#include <windows.h>
// It needs <windows.h> first.
#include <bcrypt.h>

#include <algorithm>
#include <fcntl.h>
#include <io.h>
#include <mutex>
#include <vector>

namespace syncscope::recorder {
namespace {

/// Every TemporaryPath that lives or could not be removed, the oldest first.
class TemporaryPaths {
public:
    /// Never destroyed, as a game may close its recorder while it exits.
    static TemporaryPaths& ofProcess() {
        static auto* const all = new TemporaryPaths;
        return *all;
    }

    void add(const std::filesystem::path& path) {
        const std::scoped_lock lock(mutex_);
        paths_.push_back(path);
    }

    void remove(const std::filesystem::path& path) {
        std::error_code failure;
        std::filesystem::remove(path, failure);
        if (!failure) {
            const std::scoped_lock lock(mutex_);
            std::erase(paths_, path);
        }
    }

    /// A folder is older than its files.
    void removeAll() {
        const std::scoped_lock lock(mutex_);
        std::for_each(paths_.rbegin(), paths_.rend(), [](const std::filesystem::path& path) {
            std::error_code ignored;
            std::filesystem::remove(path, ignored);
        });
    }

private:
    std::mutex mutex_;
    std::vector<std::filesystem::path> paths_;
};

std::atomic<void (*)()> interruptLastWords = nullptr;
std::atomic<UINT> consoleCodePageBefore = 0;

/// The code page belongs to the console, and would outlast this process.
void restoreConsole() {
    if (const UINT before = consoleCodePageBefore.exchange(0); before != 0) {
        SetConsoleOutputCP(before);
    }
}

/// Windows calls it on a thread of its own.
BOOL WINAPI endByInterrupt(DWORD /*event*/) {
    TemporaryPaths::ofProcess().removeAll();
    interruptLastWords.load()();
    restoreConsole();
    return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

HANDLE WINAPI openRemovable(LPCWSTR name, DWORD access, DWORD sharing,
                            LPSECURITY_ATTRIBUTES security, DWORD creation, DWORD flags,
                            HANDLE model) {
    return CreateFileW(name, access, sharing | FILE_SHARE_DELETE, security, creation, flags, model);
}

} // namespace

std::uint64_t randomId() {
    std::uint64_t id = 0;
    while (id == 0) {
        if (BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(&id), sizeof id,
                            BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0) {
            throw Error("the operating system gives no random numbers");
        }
    }
    return id;
}

void becomeBackgroundThread() {
    // MinGW's headers lack it.
    using SetName = HRESULT(WINAPI*)(HANDLE, PCWSTR);
    if (const FARPROC found =
            GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "SetThreadDescription")) {
        reinterpret_cast<SetName>(reinterpret_cast<void (*)()>(found))(GetCurrentThread(),
                                                                       L"syncscope");
    }
}

FileSizeSignalBlock::FileSizeSignalBlock() = default;
FileSizeSignalBlock::~FileSizeSignalBlock() = default;
OwningProcess::OwningProcess() = default;
ForkBarrier::ForkBarrier() = default;
ForkBarrier::~ForkBarrier() = default;

void endAtOnceOnInterrupt(void (*lastWords)()) {
    interruptLastWords = lastWords;
    SetConsoleCtrlHandler(endByInterrupt, TRUE);
    // A draft is open in SQLite when the interrupt comes, and SQLite lets nobody remove its files.
    sqlite3_vfs* const files = sqlite3_vfs_find(nullptr);
    files->xSetSystemCall(files, "CreateFileW",
                          reinterpret_cast<sqlite3_syscall_ptr>(openRemovable));
    // Some versions keep a removed file's name until it is closed, and so its folder.
    std::atexit([] { TemporaryPaths::ofProcess().removeAll(); });
}

void useUtf8Streams() {
    for (const int descriptor : {0, 1, 2}) {
        _setmode(descriptor, _O_BINARY);
    }
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
        if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0) {
            SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            if (const UINT before = GetConsoleOutputCP(); before != CP_UTF8) {
                consoleCodePageBefore = before;
                SetConsoleOutputCP(CP_UTF8);
            }
        }
    }
    std::atexit([] {
        std::fflush(nullptr);
        restoreConsole();
    });
}

void writeToStandardError(std::string_view text) {
    DWORD written = 0;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), static_cast<DWORD>(text.size()),
              &written, nullptr);
}

bool standardErrorIsTerminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

TemporaryPath::TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {
    TemporaryPaths::ofProcess().add(path_);
}

TemporaryPath::~TemporaryPath() {
    TemporaryPaths::ofProcess().remove(path_);
}

} // namespace syncscope::recorder
