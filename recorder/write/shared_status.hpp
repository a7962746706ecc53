#pragma once

#include "store/system.hpp"

#include <syncscope/recorder/recorder.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace syncscope::recorder {

inline constexpr const char* kForkedProblem =
    "this recorder was opened before fork(), and records only in the parent process; open one "
    "after the fork";

/// What the writer's thread tells the game. Its lock is never held during I/O.
class SharedStatus {
public:
    const OwningProcess owner;
    std::atomic<std::uint64_t> droppedRecords = 0;
    std::atomic<std::uint64_t> bytesWritten = 0;
    std::atomic<bool> failing = false;
    /// Anyone may notify it, with no lock. A call that comes as the writer goes to rest is missed.
    std::condition_variable wakeWriter;

    void report(std::string problem) {
        const std::scoped_lock lock(mutex_);
        problem_ = std::move(problem);
    }

    [[nodiscard]] RecorderStatus read() const {
        if (!owner.isThisOne()) {
            return {droppedRecords, bytesWritten, true, kForkedProblem};
        }
        const std::scoped_lock lock(mutex_);
        return {droppedRecords, bytesWritten, failing, problem_};
    }

private:
    mutable std::mutex mutex_;
    std::string problem_;
};

} // namespace syncscope::recorder
