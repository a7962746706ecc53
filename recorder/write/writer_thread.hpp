#pragma once

#include "write/shared_status.hpp"

#include <functional>
#include <thread>

namespace syncscope::recorder {

/// The thread that empties a recorder's queues. Waking costs more than a small game's records do,
/// so it rests for as long as the queues will take to fill by an eighth. The game wakes it only in
/// a burst.
class WriterThread {
public:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds kLongestRest{400};

    /// It is told about when it will be called next, and returns the share of the fullest queue
    /// that it took in.
    using Work = std::function<double(Clock::time_point next)>;

    /// Calls `work` until stop(), and then `last`.
    WriterThread(SharedStatus& status, Work work, std::function<void()> last);
    WriterThread(const WriterThread&) = delete;
    WriterThread& operator=(const WriterThread&) = delete;
    ~WriterThread() { stop(); }

    /// Returns when the thread has ended. Any thread may call it, any number of times.
    void stop();

private:
    std::condition_variable& woken_;
    std::mutex mutex_;
    bool stopping_ = false;
    std::once_flag joined_;
    std::thread thread_;
};

} // namespace syncscope::recorder
