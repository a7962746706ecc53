#pragma once

#include "write/shared_status.hpp"

#include <condition_variable>
#include <functional>
#include <thread>

namespace syncscope::recorder {

/// The thread that empties a recorder's queues. It polls, so that the game never has to wake it.
class WriterThread {
public:
    /// Calls `work`, which returns the bytes it took in, until stop(); then calls `last`.
    WriterThread(const QueueOptions& options, SharedStatus& status,
                 std::function<std::size_t()> work, std::function<void()> last);
    WriterThread(const WriterThread&) = delete;
    WriterThread& operator=(const WriterThread&) = delete;
    ~WriterThread() { stop(); }

    /// Returns when the thread has ended. Any thread may call it, any number of times.
    void stop();

private:
    std::mutex mutex_;
    std::condition_variable woken_;
    bool stopping_ = false;
    std::once_flag joined_;
    std::thread thread_;
};

} // namespace syncscope::recorder
