#include "write/writer_thread.hpp"

#include "store/system.hpp"

#include <algorithm>
#include <utility>

namespace syncscope::recorder {

WriterThread::WriterThread(SharedStatus& status, Work work, std::function<void()> last)
    : woken_(status.wakeWriter) {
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
        using Seconds = std::chrono::duration<double>;
        Seconds rest = std::chrono::milliseconds(1);
        Clock::time_point before = Clock::now();
        for (bool stopping = false; !stopping;) {
            const Clock::time_point start = Clock::now();
            const auto next = [&] { return start + std::chrono::ceil<Clock::duration>(rest); };
            double share = 0;
            guarded([&] { share = work(next()); });
            // A game's records come once a tick, so one look that finds none proves little.
            const Seconds toFillAnEighth =
                (start - std::exchange(before, start)) / (8 * share + 1e-9);
            rest = std::clamp<Seconds>(std::min(toFillAnEighth, 2 * rest),
                                       std::chrono::milliseconds(1), kLongestRest);
            std::unique_lock lock(mutex_);
            if (!stopping_) {
                woken_.wait_until(lock, next());
            }
            stopping = stopping_;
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
