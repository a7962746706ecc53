#include "programs/system.hpp"

#include <windows.h>

#include <atomic>
#include <fstream>

namespace syncscope::moba {

void handleSignals(void (*stop)(int), void (* /*mark*/)(int)) {
    static std::atomic<void (*)(int)> onStop;
    onStop = stop;
    SetConsoleCtrlHandler(
        [](DWORD event) -> BOOL {
            onStop.load()(0);
            if (event == CTRL_CLOSE_EVENT) {
                Sleep(INFINITE); // Windows ends the process when this returns, or after 5 s.
            }
            return TRUE;
        },
        TRUE);
}

bool canShowProgress() {
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(stream, &mode) != 0 &&
           SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// Who may read it follows from its folder. In a user's own folders, that is the user.
std::error_code writePrivateFile(const std::filesystem::path& file, const std::string& text) {
    const auto draft = std::filesystem::path(file).concat(".draft");
    std::error_code failure;
    if (std::ofstream(draft, std::ios::binary) << text << std::flush) {
        std::filesystem::rename(draft, file, failure);
    } else {
        failure.assign(errno, std::generic_category());
    }
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    return failure;
}

// The only other program is the window, which is not built for Windows.
void becomeProgram(const char* /*name*/, char** /*argv*/) {}

} // namespace syncscope::moba
