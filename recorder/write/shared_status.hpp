#pragma once

#include <syncscope/recorder/recorder.hpp>

#include <atomic>
#include <mutex>

namespace syncscope::recorder {

/// What the writer's thread tells the game. Its lock is never held during I/O.
class SharedStatus {
public:
    std::atomic<std::uint64_t> droppedRecords = 0;
    std::atomic<std::uint64_t> bytesWritten = 0;
    std::atomic<bool> failing = false;

    void report(std::string problem) {
        const std::scoped_lock lock(mutex_);
        problem_ = std::move(problem);
    }

    [[nodiscard]] RecorderStatus read() const {
        const std::scoped_lock lock(mutex_);
        return {droppedRecords, bytesWritten, failing, problem_};
    }

private:
    mutable std::mutex mutex_;
    std::string problem_;
};

} // namespace syncscope::recorder
