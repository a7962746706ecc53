#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace syncscope::recorder::replay {

/// Another program, run without a shell, with pipes for its standard input and output. Its standard
/// error is ours. It and its children end with this object, or with this process however that ends.
class ChildProcess {
public:
    enum class Transfer : std::uint8_t {
        Moved,    ///< Some bytes went in or came out.
        Ended,    ///< It has ended or closed its output, and all that it wrote has been read.
        TimedOut, ///< Nothing happened.
    };

    struct Exit {
        bool succeeded = false;
        std::string text; ///< Such as "exited with status 3".
    };

    /// The first word is a path, or a name on the PATH. Throws an Error if it cannot be started.
    explicit ChildProcess(std::span<const std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Waits until it takes some of `input`, which is then removed, or writes something, which is
    /// added to `output`. Neither direction waits for the other. Input that it refuses is dropped.
    Transfer transfer(std::string_view& input, std::string& output,
                      std::chrono::milliseconds patience);

    void closeInput();

    /// Nothing if it still runs after that time.
    std::optional<Exit> wait(std::chrono::milliseconds patience);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder::replay
