#include "write/writer_thread.hpp"

#include "store/system.hpp"

namespace syncscope::recorder {

WriterThread::WriterThread(const QueueOptions& options, SharedStatus& status,
                           std::function<std::size_t()> work, std::function<void()> last) {
    using namespace std::chrono_literals;
    // Each look at the queues takes cache lines from the game, so rest unless they fill fast.
    constexpr std::size_t kBusyBytes = 256'000;
    const auto rest = options.waitWhenFull ? 2ms : 20ms;

    thread_ = std::thread([=, this, &status] {
        becomeBackgroundThread();
        const auto guarded = [&](const auto& action) {
            const ForkBarrier barrier;
            try {
                action();
            } catch (const std::exception& error) {
                status.report(error.what());
                status.failing = true;
            }
        };
        for (bool stopping = false; !stopping;) {
            std::size_t bytes = 0;
            guarded([&] { bytes = work(); });
            std::unique_lock lock(mutex_);
            stopping =
                woken_.wait_for(lock, bytes < kBusyBytes ? rest : 0ms, [&] { return stopping_; });
        }
        guarded(last);
    });
}

void WriterThread::stop() {
    std::call_once(joined_, [&] {
        {
            const std::scoped_lock lock(mutex_);
            stopping_ = true;
        }
        woken_.notify_one();
        thread_.join();
    });
}

} // namespace syncscope::recorder
